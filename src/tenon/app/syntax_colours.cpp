#include "tenon/app/syntax_colours.hpp"

namespace tenon {

std::optional<std::string> with_syntax_colours(Sandbox& sandbox, const std::string& code,
                                               const std::string& language) {
  constexpr std::size_t kMaxBytes = 10'000'000;
  const char* program = sandbox.find_own_program("batcat") ? "batcat" : "bat";  // Debian's name.
  try {
    const Fd input = memory_file(code);
    const Pipe output = make_pipe();
    const std::unique_ptr<Process> process = sandbox.start_reader(
        {{program, "--color=always", "--style=plain", "--paging=never", "--wrap=never",
          "--theme=ansi", "--tabs=0", "--language=" + language},
         {{"HOME", "/nonexistent"}},
         -1,
         {input.get(), output.write.get()}},
        "/usr");
    std::string coloured;
    const PumpEnd end = pump_output(
        output.read.get(), process->exit_fd(), Clock::now() + std::chrono::seconds(1), {},
        [&](std::string_view bytes) { return coloured.append(bytes).size() <= kMaxBytes; });
    if (end == PumpEnd::exited && process->wait().ok()) return coloured;
  } catch (const std::runtime_error&) {  // It is optional.
  }
  return std::nullopt;
}

}  // namespace tenon
