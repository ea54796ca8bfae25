#include "tenon/app/prompt.hpp"

#include <fmt/format.h>

#include "tenon/core/text.hpp"

namespace tenon {

std::string system_prompt(const ModelProfile& profile, const std::vector<std::string>& additions) {
  std::string prompt =
      "You are tenon, an agent that works on the user's files in a workspace on Linux.\n"
      "Use the tools to look and to act. Never pretend to have read, changed or run something.\n"
      "Read a file before you edit or describe it. Do every part of the task, then check your "
      "work.\n"
      "If a call fails or is refused, say so truthfully; do not work around a refusal.\n"
      "Answer briefly, in the user's language.";
  if (profile.working_rules) {
    prompt +=
        "\nFind out how the project is tested, and run that after you change code. Follow its "
        "conventions.\n"
        "Commit only when asked. Stage only your own changes, by name, and never discard the "
        "user's.\n"
        "Make independent calls together, in one reply. They run in order.";
  }
  for (const std::string& addition : additions) {
    if (!is_blank(addition)) prompt.append("\n\n").append(trim(addition));
  }
  return prompt;
}

std::string workspace_preamble(const std::filesystem::path& root, const OtherFolders& folders) {
  std::string others;
  for (const auto& [role, path, remark] : folders)
    others +=
        fmt::format(" {}: {}{}.", role, path.string(), remark.empty() ? "" : " (" + remark + ")");
  return fmt::format("(You are in {}. Use relative paths.{})", root.string(), others);
}

std::string files_preamble(const std::string& overview) { return "Files: " + overview; }

}  // namespace tenon
