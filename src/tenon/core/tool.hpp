// A tool as the rest of tenon sees it. To declare one, use make_tool in make_tool.hpp.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/core/event.hpp"
#include "tenon/core/json.hpp"

namespace tenon {

inline constexpr std::size_t kMaxResultBytes = 50'000;

/// Internal. The usual start of the message for an empty result. tenon reads only
/// `ResultFacts::empty`.
inline constexpr std::string_view kNothingFound = "[No ";

/// Is given the text that the model will see, and returns a notice on how to get the rest.
using CutNotice = std::function<std::string(std::string_view shown)>;

namespace detail {
/// What a handler has added to its result so far.
struct ResultDraft {
  std::vector<ResultPart> parts;
  ResultFacts facts;
  CutNotice cut_notice;
  std::vector<Image> images;
};
}  // namespace detail

struct Effect;
struct ToolSpec;

/// What a sub-agent is to do, and with what. It never has more rights than its parent.
struct SubAgentJob {
  std::string prompt;
  std::string agent = {};                             ///< The name of its definition, or "".
  std::string instructions = {};                      ///< They are added to the system prompt.
  std::function<bool(const ToolSpec&)> may_use = {};  ///< If empty, it has its parent's tools.
  int max_steps = 0;                                  ///< If not 0, a lower limit of its own.
};

/// What a running call can use. It is valid during that call, on the handler's thread.
struct Context {
  std::stop_token stop;
  /// A longer result is cut, so a handler can stop once it has more text than this.
  std::size_t max_result_bytes = kMaxResultBytes;
  /// A tool that walks a folder leaves out each path for which this is false.
  std::function<bool(std::string_view path)> may_show = [](std::string_view) { return true; };
  /// For what the user should see while the call runs.
  EventSink emit = [](const Event&) {};

  /// These read a file, and replace one atomically. Both stay inside the workspace, respect its
  /// guarded paths, and throw ToolError. Declare the path with `reads` or `writes`, so that rules
  /// and undo cover it. Empty if there is no workspace.
  std::function<std::string(const std::string& path)> read = {};
  std::function<void(const std::string& path, std::string_view bytes)> write = {};

  /// Runs a sub-agent on a job, and returns its answer. Empty if sub-agents are not available.
  std::function<std::string(const std::string& job)> delegate = {};
  /// Calls another tool, with the same checks as a call from the model. The result is masked, but
  /// whole up to 100 MB, and its parts are not in its text. A failure is in the result. A tool
  /// that only reads can call only tools that only read.
  std::function<ToolResult(const std::string& tool, const Json& arguments)> call = {};
  /// Internal. Use `attach`, `facts` and `when_cut`.
  std::shared_ptr<detail::ResultDraft> draft = std::make_shared<detail::ResultDraft>();
  /// Internal. The call was approved only because `Action::only_looks`, so it must run read-only.
  bool is_read_only = false;
  /// False if the result goes to a program, which wants a command's output as it was written.
  bool is_for_model = true;
  /// Internal. For a call with an effect that `only_fetches`, when it is led to another host.
  /// Throws Refusal unless the rules or the user allow that too. `preview` is for the question.
  std::function<void(const Effect& effect, const std::string& preview)> authorise = {};

  /// Like `delegate`, for a sub-agent with instructions or tools of its own.
  std::function<std::string(const SubAgentJob& job)> delegate_to = {};
  /// Internal. Like `call`, for arguments that are still text. The call also ends when `also_stop`
  /// is stopped.
  std::function<ToolResult(const std::string& tool, const std::string& arguments,
                           const std::stop_token& also_stop)>
      call_with_text = {};
  /// Another tool gets the result, so a limit that only saves a model's context must not apply.
  bool is_inner = false;

  /// For a default limit on the lines or the matches in a result.
  std::size_t default_limit(std::size_t for_model) const { return is_inner ? SIZE_MAX : for_model; }

  // What these three add stays in the result even if the handler then throws.
  /// The model gets each part's text exactly as it is, after the text that the handler returns.
  void attach(ResultPart part) const { draft->parts.push_back(std::move(part)); }
  ResultFacts& facts() const { return draft->facts; }
  /// Makes a text that is too long end at a whole line, with this notice. A handler that stops
  /// early for a reason of its own sets `facts().cut`, and gets the notice too.
  void when_cut(CutNotice notice) const { draft->cut_notice = std::move(notice); }
};

/// One thing that a call would do. Approval reads these, never the tool's name.
struct Effect {
  enum class Kind {
    read,     ///< `target` is a path.
    write,    ///< `target` is a path.
    command,  ///< `target` is a shell command.
    need,     ///< An extra permission. `target` is its name, such as "network" or "port:80".
    program,  ///< A program runs in the sandbox, with no more rights than the other effects give.
    outside,  ///< Something happens beyond the sandbox. `target` says where, for people.
  };
  Kind kind;
  std::string target;
  /// Internal. For the need of a host or a port: the tool only reads from it. It can then be
  /// allowed for this tool alone, which grants nothing to commands.
  bool only_fetches = false;
  bool operator==(const Effect&) const = default;
};

/// A call whose arguments were accepted, and which has done nothing yet.
/// Both functions may throw; ToolError and Refusal carry messages for the model.
struct Action {
  std::vector<Effect> effects;
  std::function<std::string()> preview;  ///< For the person who is asked: a diff, or the command.
  std::function<std::string(Context&)> run;
  std::vector<std::string> repairs = {};  ///< For the user: what was repaired in the arguments.
  ActionKind kind = ActionKind::other;    ///< If left as `other`, it is derived from the effects.
  std::string title = {};  ///< If empty, it is the first text argument that the schema declares.
  /// Internal. Its command seems to change nothing, and the handler obeys `Context::is_read_only`.
  bool only_looks = false;
  /// Internal. Its program declared no writing, so the calls that it makes must not write either.
  bool promises_no_writing = false;
};

/// How a tool is shown to a guided model, which chooses better from a short list. It can still use
/// what is not shown, such as an argument that an error points it to.
struct GuidedForm {
  std::string description = {};     ///< If set, it is used, and no optional argument is shown.
  std::string block_argument = {};  ///< A long text that may be a code block. It is not the first.
  bool has_reasoning = false;  ///< After the first argument, the model works out what to write.
  bool makes_small_changes = false;  ///< A tool with a block can do its work in another way.
  bool is_shown = true;              ///< If false, it is shown only if the `tools` setting is used.
  bool operator==(const GuidedForm&) const = default;
};

/// What a model is told about a tool.
struct ToolSpec {
  std::string name;
  std::string description;
  Json parameters;  ///< A JSON schema of type object.
  /// Whatever its arguments, it changes nothing. Its calls may then run on several threads at once.
  bool only_reads = false;
  bool outlasts_compaction = false;  ///< A compaction keeps its latest result.
  bool organises = false;  ///< It is left out of the tool sets of sub-agents and small models.
  GuidedForm guided = {};
  bool operator==(const ToolSpec&) const = default;
};

/// How a tool is offered to a small model, for which every word costs time and attention.
struct BriefForm {
  std::string description = {};  ///< If empty, the usual one.
  std::vector<std::string> omitted_arguments = {};
  bool is_offered = true;  ///< If false, it is offered only if the `tools` setting selects it.
};

struct Tool {
  ToolSpec spec;
  /// Checks a call's arguments, a JSON object. Has no side effects; throws ToolError.
  std::function<Action(const Json& arguments)> prepare;
  std::string source = "program";  ///< Internal. Where the tool came from, for listings.
  /// Other names that models use. They are never offered, and rules and events have the real names.
  std::vector<std::string> aliases = {};
  std::map<std::string, std::string> argument_aliases = {};  ///< Each with the real name.
  std::vector<std::string> ignored_arguments = {};  ///< Besides remarks such as `description`.
  /// Rewrites arguments that another agent gives in another form. It runs after the aliases, and
  /// must not change arguments that are valid.
  std::function<void(Json& arguments)> adapt_arguments = {};
  BriefForm brief = {};
  /// Internal. Another tool of the same name replaces it. So a new built-in tool breaks nobody's
  /// own.
  bool is_replaceable = false;
  /// Internal. Whether a call with these arguments only starts a sub-agent that only reads. Several
  /// such calls run side by side.
  std::function<bool(const Json& arguments)> delegates_reading = {};
};

/// What every service accepts: 1 to 64 letters, digits, `_` and `-`.
bool is_valid_tool_name(std::string_view name);

/// Internal. The spec as `Tool::brief` changes it.
ToolSpec brief_spec(const Tool& tool);

/// For example "outline(path: string, depth?: integer)".
std::string signature(const ToolSpec& spec);

}  // namespace tenon
