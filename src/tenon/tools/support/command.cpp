#include "tenon/tools/support/command.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "tenon/core/error.hpp"
#include "tenon/os/process.hpp"
#include "tenon/tools/support/output_capture.hpp"

namespace tenon {

std::string run_command_call(Toolbox& toolbox, const CommandCall& call, const Context& context) {
  const std::size_t seconds = value_or(call.timeout, CommandCall::kDefaultSeconds);
  if (seconds > CommandCall::kMaxSeconds) {
    throw ToolError(fmt::format("timeout is in seconds, at most {}.", CommandCall::kMaxSeconds));
  }
  const Fd folder =
      toolbox.workspace.open(toolbox.workspace.resolve(path_text(call.cwd)), O_PATH | O_DIRECTORY);
  const Pipe output = make_pipe();
  Process process(
      {call.argv, toolbox.environment, folder.get(), {-1, output.write.get(), output.write.get()}});
  OutputCapture capture(context.max_result_bytes - kNoticeRoom);
  const PumpEnd end = pump_output(output.read.get(), process.exit_fd(),
                                  Clock::now() + std::chrono::seconds(seconds), context.stop,
                                  [&](std::string_view bytes) {
                                    capture.add(bytes);
                                    return true;
                                  });
  process.kill_group();
  if (end == PumpEnd::timed_out) {
    throw ToolError(fmt::format("The command timed out after {} s, and was ended.\n{}", seconds,
                                capture.text()));
  }
  const ExitStatus status = process.wait();
  if (status.ok()) return capture.text();
  throw ToolError(fmt::format("The command ended with {}.\n{}", describe(status), capture.text()));
}

std::string command_preview(const Toolbox& toolbox, const std::string& command,
                            const std::optional<Path>& cwd) {
  const InsidePath folder = toolbox.workspace.resolve(path_text(cwd));
  return fmt::format("{}$ {}\n", folder.text == "." ? "" : folder.text + " ", command);
}

}  // namespace tenon
