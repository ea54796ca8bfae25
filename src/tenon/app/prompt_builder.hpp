#pragma once

#include "tenon/app/session.hpp"
#include "tenon/app/tool_runtime.hpp"
#include "tenon/core/entry.hpp"

namespace tenon {

/// Session files have it, and a rewind looks for it there, so it must not change.
inline constexpr const char* kHookNoteStart = "(From a hook:)\n";

/// What a task starts with.
struct BuiltPrompt {
  std::string text;
  std::vector<Text> attachments = {};  ///< They go before it.
  /// They follow it: the reads of the files that it names. A small model reads an attachment again.
  std::vector<Entry> first_steps = {};
};

/// Turns what a user has typed into that: it runs the hooks, expands a `/command`, and reads the
/// files that are named as `@path`, with the checks of any other call. Borrows its arguments.
class PromptBuilder {
 public:
  /// Sends a call through the pipeline. The user sees it if the flag is set.
  using MakeCall = std::function<ToolResult(const ToolCall&, bool is_shown)>;

  PromptBuilder(WorkspaceRuntime& workspace, ToolRuntime& tools, MakeCall call,
                std::stop_token stop)
      : workspace_(workspace), tools_(tools), call_(std::move(call)), stop_(std::move(stop)) {}

  /// Throws Error if a hook refuses the prompt; or TaskEnded or Interrupted.
  BuiltPrompt build(const Prompt& prompt, std::size_t max_attachment_bytes,
                    bool with_first_steps) &&;

 private:
  void run_hooks(const std::string& prompt);
  void expand(const Definition& command, std::string_view arguments);
  std::string output_of(const std::string& command);
  void attach(const std::string& text, bool takes_files, bool may_leave_workspace);
  void attach_path(const std::string& path);
  void add_first_steps(std::size_t room);
  /// `words` is the prompt without the paths.
  void attach_named_files(std::vector<std::string> paths, const std::string& words,
                          std::size_t& room);
  /// Returns the result, or nothing if it is left out.
  std::optional<std::string> add_first_step(ToolCall call, std::size_t& room);

  WorkspaceRuntime& workspace_;
  ToolRuntime& tools_;
  MakeCall call_;
  std::stop_token stop_;
  BuiltPrompt built_;
  std::set<std::string> attached_;
};

/// Whether a stored entry is one of those that go before a prompt. Every version marks them alike.
bool is_part_of_prompt(const Entry& entry);

/// The commands that the user has defined, and the skills that can be called as one.
std::vector<Definition> user_commands(const ToolRuntime& tools);

std::vector<UserCommand> list_user_commands(const ToolRuntime& tools);

/// For `/name`. A command in a subfolder is found without it too, if its name is unique.
const Definition* find_user_command(const std::vector<Definition>& commands, std::string_view word);

/// While the result exists, paths outside the workspace can be read, because the user has typed
/// them.
inline auto open_everywhere(Areas& areas, bool is_open = true) {
  areas.open_everywhere(is_open);
  return ScopeExit([&areas] { areas.open_everywhere(false); });
}

}  // namespace tenon
