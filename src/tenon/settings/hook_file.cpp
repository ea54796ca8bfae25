#include "tenon/settings/hook_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/nearest.hpp"
#include "tenon/core/shell.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

using WordList = std::initializer_list<std::string_view>;

bool is_script(const fs::path& path) {
  const WordList endings = {".sh",  ".bash", ".zsh", ".py", ".js",
                            ".mjs", ".cjs",  ".ts",  ".rb", ".pl"};
  std::error_code missing;
  const fs::file_status status = fs::status(path, missing);
  return fs::is_regular_file(status) &&
         (std::ranges::count(endings, path.extension().native()) > 0 ||
          (status.permissions() & fs::perms::owner_exec) != fs::perms::none);
}

bool is_interpreter(const std::string& word) {
  constexpr std::string_view kNames = ". source sh bash zsh node bun deno tsx npx uv ruby perl";
  const std::string name = fs::path(word).filename();
  return name.starts_with("python") || std::ranges::count(split(kNames, ' '), name) > 0;
}

/// With `.` for the project's folder and `~` for the home folder, so that no variable is left.
std::string with_plain_folders(std::string text) {
  for (const std::string name : {"CLAUDE_PROJECT_DIR", "TENON_PROJECT_DIR", "HOME"}) {
    for (const std::string& form : {"${" + name + ":-.}", "${" + name + "}", "$" + name})
      text = replace_all(std::move(text), form, name == "HOME" ? "~" : ".");
  }
  return replace_all(std::move(text), "$(git rev-parse --show-toplevel)", ".");
}

/// Only what it runs, and not what it merely names: those files stay outside its sandbox.
std::vector<fs::path> scripts_of(const HookCommand& hook, const fs::path& home) {
  std::string line = hook.arguments ? shell_quote(hook.command) : hook.command;
  for (const std::string& word : hook.arguments.value_or(ShellWords()))
    line += " " + shell_quote(word);
  std::vector<fs::path> scripts;
  for (const ShellWords& words : possible_commands(with_plain_folders(line))) {
    for (const std::string& word : words) {
      const fs::path path =
          (word.starts_with("~/") ? home / word.substr(2) : hook.file.project / word)
              .lexically_normal();
      const bool is_found = is_script(path);
      if (is_found && std::ranges::count(scripts, path) == 0) scripts.push_back(path);
      if (!is_interpreter(words.front()) || (is_found && &word != words.data())) break;
    }
  }
  return scripts;
}

double seconds_for(HookEvent event, const Json& timeout) {
  // Nothing can interrupt the hooks at a session's end.
  const double most = event == HookEvent::session_end ? 60 : 86'400;
  if (timeout.is_number() && timeout.get<double>() > 0)
    return std::min(timeout.get<double>(), most);
  if (!timeout.is_null()) throw ToolError("`timeout` must be a number of seconds above 0.");
  if (event == HookEvent::session_end) return 5;
  return event == HookEvent::user_prompt_submit || event == HookEvent::notification ? 30 : 600;
}

HookEvent event_named(const std::string& name) {
  const std::vector<std::string> names = hook_event_names();
  const auto found = std::ranges::find(names, ascii_lower(name), ascii_lower);
  if (found == names.end())
    throw tool_error("tenon has no such event.{}", did_you_mean(name, names));
  return static_cast<HookEvent>(found - names.begin());
}

/// Throws ToolError with the reason if it can't be used.
HookCommand read_handler(const std::string& event, const Json& group, const Json& handler,
                         const SetupFile& file) {
  HookCommand hook{event_named(event), file, string_member(handler, "command")};
  if (const std::string type = string_member(handler, "type"); !type.empty() && type != "command")
    throw tool_error("Its type is \"{}\", and tenon runs only the type \"command\".",
                     abbreviate(type, 40));
  if (is_blank(hook.command)) throw ToolError("It has no `command`.");
  if (string_member(handler, "shell") == "powershell") throw ToolError("It needs PowerShell.");
  if (const Json& matcher = member(group, "matcher"); !matcher.is_null() && !matcher.is_string())
    throw ToolError("`matcher` must be a string.");
  if (handler.contains("args")) {
    hook.arguments.emplace();
    for (const Json& word : array_member(handler, "args"))
      hook.arguments->push_back(word.is_string() ? word.get<std::string>() : to_text(word));
  }
  hook.matcher = trim(string_member(group, "matcher"));
  hook.condition = trim(string_member(handler, "if"));
  hook.seconds = seconds_for(hook.event, member(handler, "timeout"));
  hook.only_watches = member(handler, "async") == true || member(handler, "asyncRewake") == true;
  hook.is_confined = member(handler, "sandbox") != false;
  return hook;
}

class HookFileReader {
 public:
  HookFileReader(const SetupFile& file, const SetupFolders& folders)
      : file_(file), folders_(folders) {}

  HookFile read(const Json& events) && {
    constexpr const char* kShape =
        R"(Write {"hooks": {EVENT: [{"matcher": "...", "hooks": [{"type": "command", "command": "..."}]}]}}.)";
    if (!events.is_object() && !events.is_null()) leave_out("The hooks", kShape);
    if (!events.is_object()) return std::move(found_);
    for (const auto& [event, groups] : events.items()) {
      if (!groups.is_array()) leave_out(event, kShape);
      for (const Json& group : array_member(events, event)) {
        if (!member(group, "hooks").is_array()) leave_out(event, kShape);
        for (const Json& handler : array_member(group, "hooks")) add(event, group, handler);
      }
    }
    return std::move(found_);
  }

 private:
  void leave_out(const std::string& what, const std::string& reason) {
    found_.left_out.push_back(
        {"hook", fmt::format("{}, from {}", abbreviate(what, 200), file_.path.string()), reason,
         false});
  }

  void add(const std::string& event, const Json& group, const Json& handler) {
    constexpr std::size_t kMaxHooks = 200;
    try {
      if (found_.hooks.size() == kMaxHooks)
        throw tool_error("A file can have at most {} hooks.", kMaxHooks);
      HookCommand hook = read_handler(event, group, handler, file_);
      if (!hook.is_confined && !(file_.is_users && file_.dialect == Dialect::tenon)) {
        hook.is_confined = true;
        leave_out(fmt::format("\"sandbox\": false in {}", describe(hook)),
                  fmt::format("It runs confined. Only a hook in {} may leave the sandbox.",
                              (folders_.tenon / "hooks.json").string()));
      }
      hook.scripts = scripts_of(hook, folders_.home);
      found_.hooks.push_back(std::move(hook));
    } catch (const ToolError& error) {
      const std::string command = string_member(handler, "command");
      leave_out(command.empty() ? event : event + ": " + command, error.what());
    }
  }

  const SetupFile& file_;
  const SetupFolders& folders_;
  HookFile found_;
};

}  // namespace

HookFile read_hooks(const Json& events, const SetupFile& file, const SetupFolders& folders) {
  return HookFileReader(file, folders).read(events);
}

std::string describe(const HookCommand& hook) {
  return fmt::format("{}{}: {}{}", name_of(hook.event),
                     hook.matcher.empty() ? "" : " [" + hook.matcher + "]", hook.command,
                     hook.arguments ? " " + join(*hook.arguments, " ") : "");
}

}  // namespace tenon
