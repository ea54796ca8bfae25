#include "tenon/cli/denied_calls.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/cli/printable.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

void add_if_new(std::vector<std::string>& items, std::string item, std::size_t most) {
  if (items.size() < most && std::ranges::count(items, item) == 0) items.push_back(std::move(item));
}

}  // namespace

void DeniedCalls::notice(const Event& event) {
  constexpr std::size_t kMaxRules = 50;
  constexpr std::size_t kMaxReasons = 10;
  const auto* ended = std::get_if<ResultEvent>(&event);
  if (ended == nullptr || ended->result.outcome != Outcome::denied) return;
  ++count_;
  const ToolResult& result = ended->result;
  for (const std::string& rule : result.facts.allowing_rules)
    add_if_new(rules_, "--allow " + shell_quote(rule), kMaxRules);
  const std::string_view reason = result.without_instructions();
  if (result.facts.allowing_rules.empty())
    add_if_new(other_reasons_, one_line(ended->tool + ": " + std::string(reason), 300),
               kMaxReasons);
}

std::string DeniedCalls::summary() const {
  if (count_ == 0) return "";
  std::string text = fmt::format("tenon: {} {} denied, so the task may be incomplete.",
                                 count_of(count_, "call"), count_ == 1 ? "was" : "were");
  if (!rules_.empty())
    text += fmt::format("\nTo allow {}, add: {}",
                        other_reasons_.empty() ? (count_ == 1 ? "it" : "them") : "some of them",
                        join(rules_, " "));
  if (!other_reasons_.empty())
    text += "\nNo --allow rule helps with:\n  " + join(other_reasons_, "\n  ");
  return text;
}

}  // namespace tenon::cli
