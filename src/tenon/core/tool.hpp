// A tool as the rest of tenon sees it. To declare one, use make_tool in make_tool.hpp.
#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/core/event.hpp"
#include "tenon/core/json.hpp"

namespace tenon {

inline constexpr std::size_t kMaxResultBytes = 50'000;

/// How a result starts that is no error, but has nothing of what was looked for.
inline constexpr std::string_view kNothingFound = "[No ";

/// What a running call may know of its surroundings. Valid during that call.
struct Context {
  std::stop_token stop;
  /// Dispatch cuts a longer result. A tool cuts its own first, as it can say how to get the rest.
  std::size_t max_result_bytes = kMaxResultBytes;
  /// A tool that walks a folder leaves out each path for which this is false.
  std::function<bool(std::string_view path)> may_show = [](std::string_view) { return true; };
  /// For what the user should see while the call runs. Dropped while calls run together.
  EventSink emit = [](const Event&) {};

  /// A workspace file's bytes, and their all-or-nothing replacement. Both keep to the workspace and
  /// its guarded paths, and throw ToolError. Declare the path with `reads` or `writes`, so that
  /// rules and undo cover it. Empty where there is no workspace.
  std::function<std::string(const std::string& path)> read = {};
  std::function<void(const std::string& path, std::string_view bytes)> write = {};

  /// Has a sub-agent do a job, and returns its answer. Empty where there can be none.
  std::function<std::string(const std::string& job)> delegate = {};
};

/// One thing that a call would do. Approval reads these, never the tool's name.
struct Effect {
  enum class Kind {
    read,     ///< `target` is a path.
    write,    ///< `target` is a path.
    command,  ///< `target` is a shell command.
    need,     ///< A right beyond the usual. `target` is "network", "git" or an absolute path.
    program,  ///< A program runs in the sandbox, with no more rights than the other effects give.
    outside,  ///< Something happens beyond the sandbox. `target` says where, for people.
  };
  Kind kind;
  std::string target;
  bool operator==(const Effect&) const = default;
};

/// A call whose arguments were accepted, and which has done nothing yet.
/// Both functions may throw; ToolError and Refusal carry messages for the model.
struct Action {
  std::vector<Effect> effects;
  std::function<std::string()> preview;  ///< For the person who is asked: a diff, or the command.
  std::function<std::string(Context&)> run;
  std::vector<std::string> repairs = {};  ///< For the user: what was mended in the arguments.
};

/// What a model is told about a tool.
struct ToolSpec {
  std::string name;
  std::string description;
  Json parameters;  ///< A JSON schema of type object.
  /// Whatever its arguments, it changes nothing. Its calls may then run on several threads at once.
  bool only_reads = false;
  bool outlasts_compaction = false;  ///< Its latest result stays in view of the model.
  bool organises = false;  ///< It serves a large task, so sub-agents and small models lack it.

  bool operator==(const ToolSpec&) const = default;
};

struct Tool {
  ToolSpec spec;
  /// Checks a call's arguments, a JSON object. Has no side effects; throws ToolError.
  std::function<Action(const Json& arguments)> prepare;
  std::string source = "program";  ///< Where the tool came from, for listings.
};

/// What every service accepts: 1 to 64 letters, digits, `_` and `-`.
bool is_valid_tool_name(std::string_view name);

/// A reminder of the arguments: "outline(path: string, depth?: integer)".
std::string signature(const ToolSpec& spec);

}  // namespace tenon
