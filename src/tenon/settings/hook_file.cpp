#include "tenon/settings/hook_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/nearest.hpp"
#include "tenon/core/text.hpp"
#include "tenon/settings/hook_code.hpp"

namespace tenon {
namespace {

double seconds_for(HookEvent event, const Json& timeout) {
  // Nothing can interrupt the hooks at a session's end.
  const double most = event == HookEvent::session_end ? 60 : 86'400;
  if (timeout.is_number() && timeout.get<double>() > 0)
    return std::min(timeout.get<double>(), most);
  if (!timeout.is_null()) throw ToolError("`timeout` must be a number of seconds above 0.");
  if (event == HookEvent::session_end) return 5;
  return event == HookEvent::user_prompt_submit || event == HookEvent::notification ? 30 : 600;
}

HookEvent event_named(const std::string& name, Dialect dialect) {
  const std::vector<std::string> names = hook_event_names();
  const auto found = std::ranges::find(names, ascii_lower(name), ascii_lower);
  if (found == names.end())
    throw tool_error("tenon has no such event.{}",
                     dialect == Dialect::tenon ? did_you_mean(name, names) : "");
  return static_cast<HookEvent>(found - names.begin());
}

/// Throws ToolError with the reason if it can't be used.
HookCommand read_handler(const std::string& event, const Json& group, const Json& handler,
                         const SetupFile& file) {
  HookCommand hook{event_named(event, file.dialect), file, string_member(handler, "command")};
  if (const std::string type = string_member(handler, "type"); !type.empty() && type != "command")
    throw tool_error(R"(Its type is "{}", and tenon runs only the type "command".)",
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
      hook.files = files_of(hook, folders_.home);
      if (hook.files.sets_variables)
        leave_out("CLAUDE_ENV_FILE in " + describe(hook),
                  "Commands do not get the variables that it sets.");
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
