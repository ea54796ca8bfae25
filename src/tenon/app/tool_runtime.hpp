#pragma once

#include <set>

#include "tenon/app/command_hooks.hpp"
#include "tenon/app/failed_commands.hpp"
#include "tenon/app/workspace_runtime.hpp"
#include "tenon/core/dispatch.hpp"
#include "tenon/core/hook_runner.hpp"
#include "tenon/mcp/remote_tools.hpp"
#include "tenon/policy/mode_policy.hpp"
#include "tenon/store/saved_rules.hpp"
#include "tenon/tools/support/project_instructions.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon {

/// What a program adds to the tools and hooks that come from files.
struct Additions {
  std::vector<Tool> tools = {};
  std::vector<Hook> hooks = {};  ///< They run first.
  std::optional<Tool> answer_tool =
      {};  ///< It comes last, and the `tools` setting can't remove it.
};

/// What a session needs to run calls: the tools, the policy and the list of interceptors. It has no
/// model. Borrows the workspace. Not thread-safe.
class ToolRuntime {
 public:
  /// Loads the built-in tools, `added`, the user's tools, and those of MCP servers, which it
  /// starts. No server is started if `only_wanted` names another tool that can't call theirs. A
  /// broken tool is a warning. Throws Interrupted, or Error if an added tool's name is taken.
  ToolRuntime(WorkspaceRuntime& workspace, const Configuration& config, const std::stop_token& stop,
              Additions added = {}, const std::string& only_wanted = "");
  ToolRuntime(const ToolRuntime&) = delete;
  ToolRuntime& operator=(const ToolRuntime&) = delete;

  /// Loads the tools again. If it throws, the earlier ones stay.
  void reload(const Configuration& config, const std::stop_token& stop) { load(config, stop, ""); }
  const Registry& registry() const { return registry_; }
  const ToolEnvironment& environment() const { return env_; }
  HookRunner& hooks() { return hooks_; }
  /// What hooks are told about the session.
  void set_session(std::string id, fs::path transcript, std::string model) {
    command_hooks_.set_session(std::move(id), std::move(transcript), std::move(model));
  }
  /// The hooks, skills, sub-agents and commands that were found.
  std::vector<SetupItem> setup_report() const;

  /// `first` are interceptors that run before tenon's own. Borrows this and the journal.
  Dispatcher dispatcher(Journal* journal = nullptr, std::vector<Interceptor> first = {});

  /// Runs the user's check in the sandbox and under undo. It is their own command, so neither the
  /// policy nor the hooks see it.
  ToolResult run_check(const std::string& command, std::size_t timeout_seconds,
                       std::size_t max_output_bytes, const std::stop_token& stop);
  /// In the current task.
  FailedCommands& failed_commands() { return failed_commands_; }
  SeenFiles& seen_files() { return env_.seen; }

  Mode mode() const { return policy_.mode(); }
  void set_mode(Mode mode);
  void set_profile(const ModelProfile& profile) { env_.profile = profile; }
  void begin_task();
  /// Forgets which files the model has read, and the `always` answers unless they are kept.
  void start_new_session(bool keeps_answers);
  /// Those that the user has chosen at questions. They apply from now on.
  std::vector<std::string> read_saved_rules();
  /// Throws Error.
  void remove_saved_rules(const std::vector<std::string>& rules);

  /// Shows the user which jobs and background processes have ended since the last call, and returns
  /// the same as a notice for the model, or "".
  std::string take_news();
  /// Stops the jobs because tenon is about to end, and returns the news.
  std::string end_jobs();

  /// Warns once. The first call that needs the sandbox does it, if nothing has before.
  void warn_of_weak_sandbox();

  // These show only what the rules let every tool see.
  /// A short list of the workspace's files.
  std::string overview() const;
  /// The paths that start with `typed`. Folders end in a slash.
  std::vector<std::string> paths_from(const std::string& typed) const;
  /// The files with `part` anywhere in their path. It may be called on any thread.
  std::vector<std::string> paths_with(const std::string& part);
  bool may_all_show(std::string_view path) const;

  /// For the system prompt: the user's, the project's and those of MCP servers.
  std::string load_instructions(const Configuration& config);
  /// Adds those of a subfolder to a result that touches it. Borrows this.
  Interceptor nested_instructions(ProjectInstructions::IsInContext is_in_context) {
    return instructions_.interceptor(std::move(is_in_context));
  }
  /// Where the instructions that the model has been given are from.
  std::vector<std::string> instruction_sources() const;

 private:
  void load(const Configuration& config, const std::stop_token& stop,
            const std::string& only_wanted);
  void load_definitions(const Configuration& config);
  Asker asker();
  std::function<void(const std::vector<std::string>&)> rule_saver();
  void update_sandbox();
  Interceptor sandbox_interceptor();
  Interceptor news_interceptor();
  Interceptor undo_interceptor();

  WorkspaceRuntime& workspace_;
  Additions added_;
  ToolEnvironment env_;
  ProjectInstructions instructions_{env_};
  std::vector<mcp::ServerInstructions> server_instructions_;
  Registry registry_;
  HookRunner hooks_{workspace_.redactor, workspace_.frontend.emit};
  std::optional<SavedRules> saved_rules_;  ///< Empty if no configuration is read.
  ModePolicy policy_;
  bool is_sandbox_read_only_;
  bool is_asking_for_inner_call_ = false;
  bool has_warned_of_rules_ = false;
  CommandHooks command_hooks_{workspace_, env_, policy_};
  FailedCommands failed_commands_;
  bool has_warned_of_sandbox_ = false;
  std::set<std::string> warned_needs_;
};

}  // namespace tenon
