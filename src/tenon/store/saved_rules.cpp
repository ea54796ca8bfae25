#include "tenon/store/saved_rules.hpp"

#include <algorithm>

#include "tenon/core/json.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

constexpr int kRulesVersion = 1;

}  // namespace

std::vector<std::string> SavedRules::all() const {
  Json saved;
  try {
    const std::optional<std::string> text = read_small_file(file_);
    if (!text) return {};
    saved = parse_json(without_bom(*text));
  } catch (const std::runtime_error& error) {
    throw task_error(ErrorKind::storage,
                     "The rules in {} can't be read: {}. Repair or delete that file.",
                     file_.string(), error.what());
  }
  if (integer_member(saved, "version") != kRulesVersion)
    throw task_error(ErrorKind::storage, "The rules in {} are not of version {}. Update tenon.",
                     file_.string(), kRulesVersion);
  std::vector<std::string> rules;
  for (const Json& rule : array_member(saved, "allow")) {
    if (rule.is_string()) rules.push_back(rule);
  }
  return rules;
}

void SavedRules::update(const std::function<void(std::vector<std::string>&)>& change) const {
  try {
    make_private_folders(file_.parent_path());
    const Fd lock = wait_for_lock(fs::path(file_).replace_extension(".lock"));
    std::vector<std::string> rules = all();
    change(rules);
    write_private_file(file_,
                       to_indented_text({{"version", kRulesVersion}, {"allow", rules}}) + "\n");
  } catch (const std::system_error& error) {
    throw task_error(ErrorKind::storage, "The rules can't be saved. {}", error.what());
  }
}

void SavedRules::add(const std::vector<std::string>& rules) const {
  update([&](std::vector<std::string>& saved) {
    for (const std::string& rule : rules) {
      if (std::ranges::count(saved, rule) == 0) saved.push_back(rule);
    }
    if (saved.size() > kMaxRules)
      throw task_error(ErrorKind::storage,
                       "A workspace can have {} saved rules. /rules removes some.", kMaxRules);
  });
}

void SavedRules::remove(const std::vector<std::string>& rules) const {
  update([&](std::vector<std::string>& saved) {
    for (const std::string& rule : rules) std::erase(saved, rule);
  });
}

}  // namespace tenon
