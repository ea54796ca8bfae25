#include "tenon/providers/local/engine.hpp"

#include <fmt/format.h>

#include <array>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/socket.hpp"
#include "tenon/providers/local/ollama.hpp"

namespace tenon {
namespace {

void run_installer(const std::string& installer, const fs::path& prefix,
                   const Environment& environment, const EventSink& emit,
                   const std::stop_token& stop) {
  constexpr std::chrono::hours kMaxInstall{2};
  const Pipe lifeline = make_pipe();
  const Pipe output = make_pipe();
  Process process(
      tied_to(lifeline.read.get(), {.argv = {installer, prefix.string()},
                                    .environment = environment,
                                    .fds = {-1, output.write.get(), output.write.get()}}));
  pump_output(output.read.get(), process.exit_fd(), Clock::now() + kMaxInstall, stop,
              [&](std::string_view bytes) {
                for (const std::string_view line : split_lines(bytes)) {
                  if (!is_blank(line)) emit(ProgressEvent{make_valid_utf8(trim(line))});
                }
                return true;
              });
}

Environment engine_environment(const Environment& user, const ModelStore& store,
                               std::int64_t window) {
  constexpr std::array kPassedOn = {"PATH",
                                    "LD_LIBRARY_PATH",
                                    "TMPDIR",
                                    "CUDA_VISIBLE_DEVICES",
                                    "HIP_VISIBLE_DEVICES",
                                    "ROCR_VISIBLE_DEVICES",
                                    "HSA_OVERRIDE_GFX_VERSION",
                                    "OLLAMA_VULKAN"};
  Environment environment = {
      {"HOME", store.home()},  // Ollama writes a key pair there.
      {"OLLAMA_MODELS", store.models()},
      {"OLLAMA_CONTEXT_LENGTH", std::to_string(window)},
      {"OLLAMA_KEEP_ALIVE", "-1"},
      {"OLLAMA_NO_CLOUD", "1"},
      // Otherwise a starting server deletes the files that another is about to import.
      {"OLLAMA_NOPRUNE", "1"}};
  for (const char* name : kPassedOn) {
    if (user.contains(name)) environment[name] = user.at(name);
  }
  return environment;
}

}  // namespace

fs::path find_engine(const Environment& environment, const EventSink& emit,
                     const std::stop_token& stop) {
  if (auto program = find_program("ollama", environment)) return *program;
  const fs::path prefix =
      fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "libexec" / "ollama";
  fs::path program = prefix / "bin" / "ollama";
  const std::string installer = value_of(environment, "TENON_ENGINE_INSTALLER");
  if (!fs::exists(program) && !installer.empty()) {
    run_installer(installer, prefix, environment, emit, stop);
  }
  if (fs::exists(program)) return program;
  throw config_error(
      "The local model needs Ollama, which is not installed. Get it from "
      "https://ollama.com/download, Homebrew or conda-forge, and put `ollama` on PATH.");
}

Engine::Engine(const fs::path& program, const ModelStore& store, std::int64_t window,
               const Environment& environment, const std::stop_token& stop) {
  make_private_folders(store.home());
  make_private_folders(store.models());
  log_ = create_unnamed_file(store.home());
  const Launch launch{.argv = {program.string(), "serve"},
                      .environment = engine_environment(environment, store, window),
                      .fds = {-1, log_.get(), log_.get()}};
  constexpr int kTries = 3;  // Another program may take the port before the server does.
  for (int tries = 0; tries < kTries; ++tries) {
    if (start(launch, stop)) return;
  }
  throw config_error("{} exited during startup. Its output was:\n{}", program.string(), log_tail());
}

bool Engine::start(Launch launch, const std::stop_token& stop) {
  const std::string address = fmt::format("127.0.0.1:{}", free_loopback_port());
  url_ = "http://" + address;
  launch.environment["OLLAMA_HOST"] = address;
  process_.emplace(tied_to(lifeline_.read.get(), std::move(launch)));

  OllamaClient client(url_);
  const Deadline deadline = Clock::now() + kMaxStart;
  while (!wait_readable({exit_fd()}, Clock::now() + std::chrono::milliseconds(20), stop)) {
    if (client.answers(stop)) return true;
    if (Clock::now() > deadline) {
      throw task_error(ErrorKind::provider, "Ollama did not answer in {} seconds:\n{}",
                       kMaxStart.count(), log_tail());
    }
  }
  return false;
}

std::string Engine::log_tail() const {
  constexpr std::size_t kSize = 600;
  seek_to(log_.get(), std::max(status_of(log_.get()).size, kSize) - kSize);
  return make_valid_utf8(trim(read_up_to(log_.get(), kSize, "Cannot read Ollama's log")));
}

}  // namespace tenon
