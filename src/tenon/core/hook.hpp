// Hooks are functions that tenon calls at fixed points. They can refuse a call, change its
// arguments or its result, tell the model something, or keep the agent working.
#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/core/json.hpp"
#include "tenon/core/tool.hpp"

namespace tenon {

/// Later versions may add points.
enum class HookEvent {
  session_start,
  user_prompt_submit,
  pre_tool_use,
  post_tool_use,
  post_tool_use_failure,
  stop,
  notification,
  pre_compact,
  session_end,
};

/// The name in a hook's file, such as "PreToolUse".
std::string_view name_of(HookEvent event);
std::vector<std::string> hook_event_names();

/// What a hook is told. Secrets in it are masked. It is valid only during the call.
// NOLINTNEXTLINE(bugprone-exception-escape): a null Json is made without throwing.
struct HookInput {
  HookEvent event;
  std::stop_token stop = {};
  /// The prompt, the tool's result, the model's answer, or the notification.
  std::string text = {};
  /// Why it happens: "startup", "resume", "clear" or "compact" for a session's start; "manual" or
  /// "auto" for a compaction; "permission_prompt" or "idle_prompt" for a notification; "clear",
  /// "resume", "prompt_input_exit" or "other" for a session's end.
  std::string cause = {};
  bool has_continued = false;  ///< For `stop`: a hook has already kept this task going.

  // For the events of a call.
  std::string tool = {};
  std::string tool_source = {};  ///< As in Tool.
  Json arguments = {};
  std::vector<Effect> effects = {};
  std::string call_id = {};
  std::string parent = {};  ///< As in CallEvent.
  std::string agent = {};   ///< The name of the sub-agent, or "".
  bool is_inner = false;    ///< Its result goes to another tool, not to a model.
};

/// What a hook asks for. The default changes nothing.
struct HookOutput {
  /// Among several hooks, the last in this list wins.
  enum class Decision {
    none,
    allow,  ///< Before a call: skip the approval. Deny rules, needs and read-only mode still
            ///< apply.
    ask,    ///< Before a call: ask the user in any mode.
    /// Refuses a prompt, a call or a compaction. After a call, the model gets the reason. At
    /// `stop`, the agent goes on with it.
    block,
  };
  Decision decision = Decision::none;
  std::string reason = {};
  std::optional<Json> arguments = {};      ///< Before a call: they replace its arguments.
  std::optional<std::string> result = {};  ///< After a call: it replaces the result's text.
  std::string context = {};                ///< For the model.
  std::string message = {};                ///< For the user.
  bool ends_task = false;                  ///< The task ends as `stopped`.
};

/// Both functions run on the agent's thread. An exception is reported with the hook's name, and the
/// work goes on.
struct Hook {
  HookEvent event;
  std::string name;
  std::function<HookOutput(const HookInput&)> run;
  /// If empty, it always runs. The input has no `text` and no `arguments` here.
  std::function<bool(const HookInput&)> applies = {};
};

}  // namespace tenon
