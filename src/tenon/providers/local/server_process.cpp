#include "tenon/providers/local/server_process.hpp"

#include <array>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"

namespace tenon {

ServerProcess::ServerProcess(Launch launch, const fs::path& folder) {
  make_private_folders(folder);
  log_ = create_unnamed_file(folder);
  const Fd working_folder = open_folder(folder);
  launch.folder = working_folder.get();
  launch.fds = {-1, log_.get(), log_.get()};
  process_.emplace(tied_to(lifeline_.read.get(), std::move(launch)));
}

bool ServerProcess::await(const std::function<bool()>& answers, std::chrono::seconds limit,
                          const std::stop_token& stop) const {
  const Deadline deadline = Clock::now() + limit;
  while (!answers()) {
    if (wait_readable({exit_fd()}, Clock::now() + std::chrono::milliseconds(20), stop))
      return false;
    if (Clock::now() > deadline)
      throw task_error(ErrorKind::provider, "The local engine did not answer in {} seconds:\n{}",
                       limit.count(), log_tail());
  }
  return true;
}

std::string ServerProcess::log_tail() const {
  std::array<char, 900> buffer{};
  const std::size_t start = std::max(status_of(log_.get()).size, buffer.size()) - buffer.size();
  const std::size_t size = read_at(log_.get(), start, buffer, "Cannot read the engine's log");
  return make_valid_utf8(trim({buffer.data(), size}));
}

Environment engine_environment(const Environment& user) {
  Environment environment;
  for (const char* name :
       {"PATH", "LD_LIBRARY_PATH", "TMPDIR", "CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
        "ROCR_VISIBLE_DEVICES", "HSA_OVERRIDE_GFX_VERSION", "GGML_VK_VISIBLE_DEVICES",
        "OLLAMA_VULKAN"}) {
    if (user.contains(name)) environment[name] = user.at(name);
  }
  return environment;
}

ExitStatus run_engine_tool(Launch launch, std::chrono::seconds limit,
                           const std::function<void(std::string_view)>& on_output,
                           const std::stop_token& stop) {
  const std::string name = launch.argv.front();
  const Pipe lifeline = make_pipe();
  const Pipe output = make_pipe();
  const Fd root = open_folder("/");
  launch.folder = root.get();
  launch.fds = {-1, output.write.get(), output.write.get()};
  Process process(tied_to(lifeline.read.get(), std::move(launch)));
  const auto pass_on = [&](std::string_view bytes) {
    on_output(bytes);
    return true;
  };
  if (pump_output(output.read.get(), process.exit_fd(), Clock::now() + limit, stop, pass_on) ==
      PumpEnd::timed_out)
    throw task_error(ErrorKind::provider, "{} did not end in {} seconds.", name, limit.count());
  return process.wait();
}

}  // namespace tenon
