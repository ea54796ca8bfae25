#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <thread>

#include "tenon/core/job_status.hpp"
#include "tenon/sandbox/relays.hpp"
#include "tenon/sandbox/sandbox_instance.hpp"

namespace tenon {

/// A command with all that it needs to keep running.
struct StartedCommand {
  std::shared_ptr<SandboxInstance> instance;
  Relays relays;
  RunningCommand command;
  bool has_own_instance = false;
  std::unique_ptr<CallListener> listener = {};  ///< While it can call tools.
};

struct JobLog {
  fs::path path;
  Fd file;  ///< Open for reading and appending.
};

/// The commands that run in the background. Each has a thread that writes its log. The destructor
/// kills them. Not thread-safe.
class Jobs {
 public:
  static constexpr std::size_t kMaxRunning = 32;
  static constexpr std::size_t kMaxLogBytes = 16'000'000;  ///< A longer log loses its older half.
  static constexpr std::chrono::seconds kMaxEnding{2};     ///< From SIGTERM to SIGKILL.

  Jobs();
  ~Jobs();

  /// Throws ToolError if no further job may start.
  void require_room() const;
  /// `text` is the command as people know it. Returns the job's number.
  int add(std::string text, JobLog log, StartedCommand started);

  std::vector<JobStatus> list() const;
  bool any_runs() const;

  /// Keeps a bridge open until the jobs that now run have ended.
  void share(const std::shared_ptr<TcpServer>& bridge);

  /// `reason` completes "was stopped ", as in "by the user". Throws ToolError if no such job runs.
  void stop(int number, std::string_view reason);
  void stop_all(std::string_view reason);

  /// A sentence for each job that has ended since the last call.
  std::vector<std::string> take_news();

 private:
  class Job;
  std::list<Job> jobs_;
  int last_number_ = 0;
};

}  // namespace tenon
