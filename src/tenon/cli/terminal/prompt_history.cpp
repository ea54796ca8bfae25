#include "tenon/cli/terminal/prompt_history.hpp"

#include "tenon/core/json.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

constexpr std::size_t kLongestKept = 20'000;

std::string history_line(const std::string& prompt) {
  return to_text({{"version", 1}, {"text", prompt}}) + "\n";
}

}  // namespace

std::vector<std::string> read_prompt_history(const fs::path& file) {
  std::vector<std::string> prompts;
  try {
    const std::string text = read_small_file(file, 500'000'000).value_or("");
    for (const std::string_view line : split_lines(text)) {
      std::string prompt = string_member(json_or_null(line), "text");
      if (!prompt.empty()) prompts.push_back(std::move(prompt));
    }
    if (prompts.size() <= 2 * kMaxHistory) return prompts;
    prompts.erase(prompts.begin(), prompts.end() - kMaxHistory);
    std::string kept;
    for (const std::string& prompt : prompts) kept += history_line(prompt);
    write_private_file(file, kept);
  } catch (const std::runtime_error&) {
  }
  return prompts;
}

void add_to_prompt_history(const fs::path& file, const std::string& prompt) {
  if (prompt.size() > kLongestKept) return;
  try {
    make_private_folders(file.parent_path());
    write_all(open_for_appending(file).get(), history_line(prompt), "write");
  } catch (const std::runtime_error&) {
  }
}

}  // namespace tenon::cli
