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
  int folder = -1;            ///< The working folder; -1 for ours.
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

/// From what waitpid(2) reports.
ExitStatus exit_status(int raw);

/// Starts a child with a session of its own, for a caller that does its own waiting.
pid_t spawn(const Launch& launch);

/// Owns a child that has a session of its own, and so no terminal. Destruction kills its process
/// group, unless the child was waited for. Not thread-safe.
class Process {
 public:
  explicit Process(const Launch& launch);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Readable once the child has ended.
  int exit_fd() const { return exit_fd_.get(); }

  /// Past this, its allocations fail. It leaves no core dump.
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

inline constexpr std::chrono::milliseconds kLull{100};

/// Gets no bytes, once, when the output has paused for kLull. Returns false when it wants no more.
using OutputSink = std::function<bool(std::string_view bytes)>;

enum class PumpEnd { exited, timed_out, satisfied };

/// Passes on what arrives at the pipe `output` until `exit_fd` is readable, and then what is left
/// in it. It does not wait for the pipe to close: a background process may hold it for ever.
/// Throws Interrupted.
PumpEnd pump_output(int output, int exit_fd, Deadline deadline, const std::stop_token& stop,
                    const OutputSink& sink);

}  // namespace tenon
