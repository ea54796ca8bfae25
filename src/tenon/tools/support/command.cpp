#include "tenon/tools/support/command.hpp"

#include <fmt/format.h>

#include "tenon/core/make_error.hpp"
#include "tenon/core/render.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/notices.hpp"
#include "tenon/tools/support/output_capture.hpp"

namespace tenon {
namespace {

/// Only ever a hint: nothing is run again with more rights unless the model asks and the user
/// agrees.
std::string sandbox_hint(ToolEnvironment& env, std::string_view output) {
  if (contains(output, "unsupported file type") || contains(output, "can only add regular files")) {
    return "\n[git can't read a file that is hidden as a secret. Leave it out: git diff -- "
           "':!PATH']";
  }
  constexpr std::array kSigns = {
      "Read-only file system", "Permission denied",    "not permitted",         "name resolution",
      "not resolve",           "not a git repository", "Network is unreachable"};
  if (env.sandbox.tier() == Tier::off || !env.commands.empty() ||
      std::ranges::none_of(kSigns, [&](const char* sign) { return contains(output, sign); })) {
    return "";
  }
  return "\n[If the sandbox is the cause, bash's `needs` can ask for network, git or a path.]";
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

std::string run_command_call(ToolEnvironment& env, const CommandCall& call,
                             const Context& context) {
  const std::size_t seconds = value_or(call.timeout, CommandCall::kDefaultSeconds);
  if (seconds > CommandCall::kMaxSeconds) {
    throw tool_error("timeout is in seconds, at most {}.", CommandCall::kMaxSeconds);
  }
  const InsidePath folder = env.workspace.resolve(path_text(call.cwd));
  env.workspace.open_folder(folder);

  OutputCapture capture(context.max_result_bytes - kNoticeRoom, env.outputs);
  LiveOutput live(context.emit);
  const OutputSink keep = [&](std::string_view bytes) {
    capture.add(bytes);
    live.add(bytes);
    return true;
  };
  CommandEnd end{};
  try {
    end = env.sandbox.run({call.argv, folder, call.needs},
                          Clock::now() + std::chrono::seconds(seconds), context.stop, keep);
  } catch (const Interrupted&) {
    throw Interrupted("The user ended the command.\n" + capture.finish(context));
  }
  if (capture.is_empty()) add_notice(context, "[The command printed nothing.]");
  std::string output = capture.finish(context);
  require_exit(end, seconds, output);
  constexpr int kSignalBase = 128;  // As a shell reports a signal.
  context.facts().exit_code =
      end.status.signal != 0 ? kSignalBase + end.status.signal : end.status.code;
  if (end.status.ok()) return output;
  add_notice(context, sandbox_hint(env, output));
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
  const InsidePath folder = env.workspace.resolve(path_text(cwd));
  return fmt::format("{}$ {}\n", folder.text == "." ? "" : folder.text + " ", command);
}

}  // namespace tenon
