#pragma once

#include <string>
#include <vector>

#include "tenon/app/frontend.hpp"
#include "tenon/cli/display.hpp"
#include "tenon/cli/terminal/input.hpp"
#include "tenon/cli/terminal/interrupts.hpp"
#include "tenon/settings/configuration.hpp"

namespace tenon::cli {

inline constexpr int kExitDone = 0;
inline constexpr int kExitFailed = 1;
inline constexpr int kExitUsage = 2;
inline constexpr int kExitStopped = 3;
inline constexpr int kExitInterrupted = 130;

int exit_code(const TaskState& task);

/// The parsed command line.
struct Arguments {
  ConfigurationSources sources;
  std::vector<std::string> operands = {};
  std::optional<std::string> resume = {};  ///< A session's id, or "" for the latest.
  bool picks_session = false;              ///< `--resume` has no id.
  bool forks = false;
  bool lists = false;
  std::vector<std::string> kept_paths = {};
};

/// What every subcommand works with. There is one, on the main thread.
struct Invocation {
  explicit Invocation(Arguments given);

  /// Asks for trust where there is a terminal, and sets the display up. Throws Error.
  Configuration configure(Load scope) { return adopt(load(scope, frontend().confirm)); }
  /// Only loads it. `confirm` may be empty. Throws Error.
  Configuration load(Load scope, const std::function<bool(const std::string&)>& confirm) const;
  /// Sets the display up for a configuration that was loaded in another way.
  Configuration adopt(Configuration config);

  /// Borrows from this.
  Frontend frontend();

  /// Shows notices and progress on standard error, for a subcommand whose output is not events.
  Frontend quiet_frontend();
  /// Like `frontend`, but the events of calls are shown only if `shows_calls` is true.
  Frontend frontend_for_calls(bool shows_calls);

  /// Runs `work`. If that throws, shows it as the end of the task `goal`, so that `done` is the
  /// last event even then.
  int reporting_as_task(const std::string& goal, const std::function<int()>& work);

  /// Empty if it was not given.
  std::string operand(std::size_t index) const {
    return index < arguments.operands.size() ? arguments.operands[index] : "";
  }

  std::stop_token stop() const { return interrupts.token(); }

  Arguments arguments;
  Interrupts interrupts;
  bool is_quitting = false;  ///< The user has asked for that during a task.
  /// If standard output is closed, the work is stopped.
  Console console{value_of(arguments.sources.environment, "TERM"), arguments.sources.redactor,
                  [this] { interrupts.request_stop(); }};
  Questioner questioner{console};
  Display display{console};
};

/// Like `configure`. At a first run in a terminal, it lets the user choose a service and paste its
/// key.
Configuration configure_with_model(Invocation& invocation);

// The subcommands. They return the exit code, or throw Error or Interrupted.
int converse(Invocation& invocation);
int run(Invocation& invocation);
int demo(Invocation& invocation);
int serve(Invocation& invocation);
int list_tools(Invocation& invocation);
int new_tool(Invocation& invocation);
int serve_mcp(Invocation& invocation);
int serve_editor(Invocation& invocation);
int call(Invocation& invocation);
int login(Invocation& invocation);
int doctor(Invocation& invocation);
int completions(Invocation& invocation);
int manual(Invocation& invocation);
int trust(Invocation& invocation);
int list_sessions(Invocation& invocation);
int show(Invocation& invocation);
int replay(Invocation& invocation);
int diff(Invocation& invocation);
int undo(Invocation& invocation);
int redo(Invocation& invocation);
int recover(Invocation& invocation);
int gc(Invocation& invocation);

// The command line as data, from which the parser, the completions and the manual page are made.
struct Operand {
  const char* name;
  const char* help;
  bool required = false;
};

struct Subcommand {
  const char* name;
  const char* help;
  int (*run)(Invocation&);
  std::vector<Operand> operands = {};
};

std::vector<Subcommand> subcommands();

}  // namespace tenon::cli
