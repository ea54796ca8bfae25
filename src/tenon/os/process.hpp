// Child processes.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tenon/os/environment.hpp"
#include "tenon/os/fd.hpp"

namespace tenon {

/// Descriptors are borrowed until the process has started.
struct Launch {
  std::vector<std::string> argv;  ///< The first is the program's path; PATH is not searched.
  Environment environment = {};
  int folder = -1;            ///< The working folder, or -1 to inherit it.
  std::vector<int> fds = {};  ///< Become its 0, 1, 2, ...; -1 or a missing 0 to 2 is /dev/null.
};

struct ExitStatus {
  int code = 0;
  int signal = 0;
  bool ok() const { return code == 0 && signal == 0; }
  bool was_aborted() const;
};

/// "exit code 2", or "signal 11 (SIGSEGV)".
std::string describe(const ExitStatus& status);

/// Converts the status that waitpid(2) reports.
ExitStatus exit_status(int raw);

/// Starts a child in a new session. The caller must wait for it.
pid_t spawn(const Launch& launch);

/// Returns false if some may still be open. It allocates no memory.
bool close_descriptors_from(int first);

/// The path by which this process's program was started, with its links.
std::string_view started_path();

/// The path by which a process can start its own program again, even after that was replaced.
inline constexpr const char* kThisProgram = "/proc/self/exe";

/// Whether tenon's code is outside this process's program.
bool is_in_shared_library();

/// Runs another program in place of this one. Returns only by throwing.
[[noreturn]] void replace_process(std::vector<std::string> argv);

/// Owns a child process. The child runs in a new session, so it has no terminal. The destructor
/// kills its process group, unless `wait` was called. Not thread-safe.
class Process {
 public:
  explicit Process(const Launch& launch);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Readable once the child has ended.
  int exit_fd() const { return exit_fd_.get(); }

  /// Allocations beyond the limit fail. The child writes no core dump.
  void limit_memory(std::size_t bytes) const;

  void kill_group() const;
  ExitStatus wait();

 private:
  pid_t pid_ = -1;
  Fd exit_fd_;
  std::optional<ExitStatus> status_;
};

/// Changes a launch so that the program's process group is killed when the write end of the pipe
/// `lifeline` closes, as it does when this process dies in any way. Uses the child's descriptor 3.
Launch tied_to(int lifeline, Launch launch);

inline constexpr std::chrono::milliseconds kOutputPause{100};

/// Receives output, and one empty chunk when the output pauses for kOutputPause. Returns false to
/// stop reading.
using OutputSink = std::function<bool(std::string_view bytes)>;

/// Another descriptor to serve while a program runs. `serve` may move the deadline.
struct SideChannel {
  int fd = -1;
  std::function<void(Deadline& deadline)> serve = {};
};

enum class PumpEnd { exited, timed_out, satisfied };

/// Passes the data from the pipe `output` to `sink` until `exit_fd` is readable, and then the data
/// that remains. It does not wait for the pipe to close, because a background process may keep it
/// open. Throws Interrupted.
PumpEnd pump_output(int output, int exit_fd, Deadline deadline, const std::stop_token& stop,
                    const OutputSink& sink, const SideChannel& side = {});

}  // namespace tenon
