#include "tenon/app/helper_program.hpp"

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/process.hpp"

namespace tenon {
namespace {

constexpr std::string_view kOwnVersion = "tenon " TENON_VERSION;

std::string version_of_helper(const fs::path& program) {
  constexpr std::chrono::seconds kMaxWait{30};
  const Pipe pipe = make_pipe();
  const Process process({{program, "--version"}, {}, -1, {-1, pipe.write.get()}});
  std::string output;
  pump_output(pipe.read.get(), process.exit_fd(), Clock::now() + kMaxWait, {},
              [&](std::string_view bytes) { return output.append(bytes).size() < 1000; });
  return std::string(trim(output));
}

}  // namespace

fs::path helper_program(const Configuration& config, const Areas& areas) {
  if (config.helper.empty() && !is_in_shared_library()) return kThisProgram;
  const auto is_safe = [&](const fs::path& program) { return !areas.is_exposed(program); };
  const fs::path named = config.helper.empty()
                             ? find_program("tenon", config.environment, is_safe).value_or("")
                             : fs::absolute(config.helper);
  if (named.empty())
    throw config_error(
        "In a shared library, tenon needs the program `tenon` as its helper. Put it on PATH, "
        "outside the workspace, or name it in AssistantOptions::helper.");
  fs::path program = real_path(named);
  if (program.empty()) throw config_error("The helper {} does not exist.", named.string());
  if (!is_safe(named))
    throw config_error(
        "The helper {} is in a folder that commands can change. Install it elsewhere.",
        named.string());
  try {
    if (version_of_helper(program) == kOwnVersion) return program;
  } catch (const std::system_error& error) {
    throw config_error("The helper can't be started. {}", error.what());
  }
  throw config_error("The helper {} is not {}. Use the one that was installed with the library.",
                     named.string(), kOwnVersion);
}

}  // namespace tenon
