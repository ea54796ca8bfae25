#include "tenon/sandbox/converter.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/files.hpp"
#include "tenon/os/process.hpp"
#include "tenon/sandbox/seccomp.hpp"

namespace tenon {
namespace {

constexpr std::string_view kConverterFlag = "--tenon-converter";
constexpr int kConversionFailed = 3;  ///< The output is then a message.

void limit_resources() {
  // A sanitizer has reserved terabytes by now, so the limit counts from the current use.
  const std::string usage = read_up_to(open_for_reading("/proc/self/statm").get(), 200, "statm");
  const auto used =
      std::stoul(std::string(split(usage, ' ').at(5))) * static_cast<rlim_t>(::getpagesize());
  const rlimit memory{used + Converter::kMaxMemory, used + Converter::kMaxMemory};
  const auto seconds = static_cast<rlim_t>(Converter::kMaxTime.count() * 2);  // If tenon is killed.
  const rlimit time{seconds, seconds};
  const rlimit core{1, 1};  // Unlike 0, this also disables the system's crash reporter.
  ::setrlimit(RLIMIT_DATA, &memory);
  ::setrlimit(RLIMIT_CPU, &time);
  ::setrlimit(RLIMIT_CORE, &core);
}

}  // namespace

std::string Converter::run(std::string_view input, const std::string& helper,
                           const std::stop_token& stop) const {
  const Fd source = memory_file(input);
  const Pipe pipe = make_pipe();
  Environment variables = current_environment();
  std::erase_if(variables,
                [](const auto& variable) { return variable.first != "LD_LIBRARY_PATH"; });
  Process process({{helper, std::string(kConverterFlag), std::string(name)},
                   variables,
                   -1,
                   {source.get(), pipe.write.get()}});
  std::string output;
  const PumpEnd end =
      pump_output(pipe.read.get(), process.exit_fd(), Clock::now() + kMaxTime, stop,
                  [&](std::string_view bytes) { return output.append(bytes).size() <= kMaxBytes; });
  if (end == PumpEnd::timed_out)
    throw tool_error("Reading the {} took over {} seconds.", name, kMaxTime.count());
  if (end == PumpEnd::satisfied)
    throw tool_error("The {} produced more than {}.", name, human_size(kMaxBytes));
  const ExitStatus status = process.wait();
  if (status.ok()) return output;
  if (status.code == kConversionFailed) throw ToolError(abbreviate(output, 500));
  throw tool_error("The {} is damaged or too complex: its reader ended with {}.", name,
                   describe(status));
}

void Converter::serve_if_asked(int argc, char** argv) const {
  if (argc != 3 || argv[1] != kConverterFlag || argv[2] != name) return;
  std::string output;
  int code = 0;
  try {
    limit_resources();
    const std::string input = read_up_to(0, kMaxBytes, "Cannot read the input");
    allow_only_computing();
    output = convert(input);
  } catch (const std::exception& error) {
    output = error.what();
    code = kConversionFailed;
  }
  write_all(1, output, "Cannot write the output");
  ::_exit(code);
}

}  // namespace tenon
