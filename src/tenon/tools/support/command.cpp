#include "tenon/tools/support/command.hpp"

#include <fmt/format.h>

#include "tenon/core/make_error.hpp"
#include "tenon/core/plain_output.hpp"
#include "tenon/core/redactor.hpp"
#include "tenon/core/render.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/inner_calls.hpp"
#include "tenon/tools/support/looking_commands.hpp"
#include "tenon/tools/support/notices.hpp"
#include "tenon/tools/support/output_capture.hpp"

namespace tenon {
namespace {

void refuse_mask(std::string_view command) {
  // Without its brackets, which a command may have to escape.
  if (!contains(command, Redactor::kMask.substr(1, Redactor::kMask.size() - 3))) return;
  throw tool_error(
      "{} stands for a value that you were not shown, and writing it would destroy that value. "
      "Nothing was run. Change only the text around it.",
      Redactor::kMask);
}

std::string job_hint(std::string_view command, std::string_view output) {
  return contains(command, "%") && contains(output, "no such job")
             ? "\n[To stop a job, run `kill %N` as the first part of a command.]"
             : "";
}

std::string timeout_advice(const CommandCall& call) {
  if (!call.timeout_advice.empty()) return call.timeout_advice;
  return fmt::format("\n[To give it longer, set `timeout`, in seconds.{}]",
                     call.is_shell ? " For a server, set `background`." : "");
}

/// Shows the end of a command's output, at most ten times a second.
class LiveOutput {
 public:
  explicit LiveOutput(const EventSink& emit) : emit_(emit) {}

  void add(std::string_view bytes) {
    constexpr std::size_t kKeptBytes = 16 * OutputEvent::kMaxBytes;  // Whole secrets, to mask.
    latest_ = std::string(tail_bytes(latest_.append(tail_bytes(bytes, kKeptBytes)), kKeptBytes));
    is_unshown_ = is_unshown_ || !bytes.empty();
    if (Clock::now() < next_ || !std::exchange(is_unshown_, false)) return;
    next_ = Clock::now() + kOutputPause;
    emit_(OutputEvent{make_valid_utf8(latest_)});
  }

 private:
  const EventSink& emit_;
  std::string latest_;
  Deadline next_;
  bool is_unshown_ = false;
};

}  // namespace

Tool with_command_checks(Tool tool) {
  tool.prepare = [prepare = std::move(tool.prepare)](const Json& arguments) {
    Action action = prepare(arguments);
    const std::string& command =
        std::ranges::find(action.effects, Effect::Kind::command, &Effect::kind)->target;
    const bool looks = only_looks(command);
    if (!looks) refuse_mask(command);
    action.only_looks = looks && member(arguments, "background") != true &&
                        std::ranges::count(action.effects, Effect::Kind::need, &Effect::kind) == 0;
    return action;
  };
  return tool;
}

ConfinedCommand confined(const ToolEnvironment& env, const CommandCall& call,
                         const Context& context) {
  const Place folder = env.areas.locate(path_text(call.cwd));
  folder.tree().open_folder(folder.path);
  return {call.argv, folder, call.needs, context.is_read_only};
}

std::vector<std::string> shell_argv(const ToolEnvironment& env, const std::string& command) {
  return {env.sandbox.find_own_program("bash").value_or("/bin/bash"), "--norc", "-c", "--",
          command};
}

std::string run_command_call(ToolEnvironment& env, const CommandCall& call,
                             const Context& context) {
  const std::size_t seconds = value_or(call.timeout, CommandCall::kDefaultSeconds);
  if (seconds > CommandCall::kMaxSeconds) {
    throw tool_error("timeout is in seconds, at most {}.", CommandCall::kMaxSeconds);
  }
  ConfinedCommand command = confined(env, call, context);
  command.on_call = inner_call_handler(env, context);
  OutputCapture capture(context.max_result_bytes - kNoticeRoom, env.outputs);
  PlainOutput plain;
  LiveOutput live(context.emit);
  const OutputSink keep = [&](std::string_view bytes) {
    context.is_for_model ? capture.add(plain.add(bytes)) : capture.add(bytes);
    live.add(bytes);
    return true;
  };
  std::optional<CommandOutcome> outcome;
  try {
    outcome.emplace(
        env.sandbox.run(command, Clock::now() + std::chrono::seconds(seconds), context.stop, keep));
  } catch (const Interrupted&) {
    capture.add(plain.finish());
    throw Interrupted("The user ended the command.\n" + capture.finish(context));
  }
  capture.add(plain.finish());
  if (capture.is_empty()) add_notice(context, "[The command printed nothing.]");
  std::string output = capture.finish(context);
  if (plain.doubtful_frames() > 1 && !contains(trim(output), "\n"))
    add_notice(context, fmt::format("\n[{} that ended in CR were left out as progress. If they are "
                                    "data, add: | tr '\\r' '\\n']",
                                    count_of(plain.doubtful_frames(), "line")));
  const CommandEnd& end = outcome->end;
  const std::string text = call.is_shell ? call.argv.back() : join(call.argv, " ");
  const bool has_failed = end.kind != CommandEnd::Kind::exited || !end.status.ok();
  add_notice(context,
             sandbox_hint(outcome->confinement, {text, output}, has_failed, env.commands.empty()));
  if (end.kind == CommandEnd::Kind::timed_out) add_notice(context, timeout_advice(call));
  require_exit(end, seconds, output);
  constexpr int kSignalBase = 128;  // As a shell reports a signal.
  context.facts().exit_code =
      end.status.signal != 0 ? kSignalBase + end.status.signal : end.status.code;
  add_notice(context, job_hint(text, output));
  if (end.status.ok()) return output;
  throw tool_error("The command ended with {}.\n{}", describe(end.status), output);
}

void require_exit(const CommandEnd& end, std::size_t seconds, const std::string& output) {
  if (end.kind == CommandEnd::Kind::timed_out) {
    throw tool_error("The command timed out after {} s, and was killed.\n{}", seconds, output);
  }
  if (end.kind == CommandEnd::Kind::blocked)
    throw ToolError("The command was stopped, because it changed a protected path.\n" + output);
  if (end.kind == CommandEnd::Kind::lost) {
    throw ToolError("The command's supervisor was killed, so every command was killed too.\n" +
                    output);
  }
}

std::string command_preview(const ToolEnvironment& env, const std::string& command,
                            const std::optional<Path>& cwd) {
  const std::string folder = env.areas.locate(path_text(cwd)).name();
  return fmt::format("{}$ {}\n", folder == "." ? "" : folder + " ", command);
}

}  // namespace tenon
