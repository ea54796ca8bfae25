#include "tenon/sandbox/jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <set>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"

namespace tenon {

class Jobs::Job {
 public:
  Job(int number, std::string text, JobLog log, StartedCommand started)
      : status_{number, std::move(text), log.path},
        log_(std::move(log.file)),
        started_(std::move(started)),
        thread_([this](const std::stop_token& stop) { follow(stop); }) {}

  JobStatus status() const {
    const std::lock_guard lock(mutex_);
    return status_;
  }

  bool runs() const { return status().ending.empty(); }

  void share(const std::shared_ptr<TcpServer>& bridge) {
    const std::lock_guard lock(mutex_);
    if (started_) started_->relays.bridges.push_back(bridge);
  }

  void ask_to_end(std::string_view reason) {
    const std::lock_guard lock(mutex_);
    if (!started_) return;
    stop_reason_ = reason;
    started_->command.terminate();
  }

  void kill_at(Deadline deadline) {
    std::unique_lock lock(mutex_);
    ended_.wait_until(lock, deadline, [this] { return !started_; });
    lock.unlock();
    thread_ = {};
  }

  /// True once, after the job has ended.
  bool take_ending() { return !runs() && !std::exchange(was_reported_, true); }

 private:
  void follow(const std::stop_token& stop) {
    std::string ending;
    try {
      ending = wait(stop);
    } catch (const std::exception& error) {
      ending = fmt::format("was stopped ({})", error.what());
    }
    const std::lock_guard lock(mutex_);
    status_.ending = !stop_reason_.empty() ? "was stopped " + stop_reason_ : ending;
    started_.reset();  // Its ports are free at once.
    log_ = Fd();
    ended_.notify_all();
  }

  std::string wait(const std::stop_token& stop) {
    const OutputSink sink = [this](std::string_view bytes) {
      write_log(bytes);
      return true;
    };
    const CommandEnd end = started_->command.wait(kNever, stop, sink);
    started_->command.wait_for_leftovers(stop, sink);
    if (end.kind == CommandEnd::Kind::exited && started_->instance->alive()) {
      write_failures();
      return "ended with " + describe(end.status);
    }
    const std::string reverted = started_->instance->shut_down();
    write_log(reverted);
    return reverted.empty() ? "ended because its sandbox was killed"
                            : "was stopped because a protected path changed";
  }

  /// A full disk must not end the job.
  void write_log(std::string_view bytes) {
    try {
      if (log_bytes_ + bytes.size() > kMaxLogBytes) drop_older_half();
      write_all(log_.get(), bytes, "Cannot write the log");
      log_bytes_ += bytes.size();
    } catch (const std::system_error&) {
    }
    if (bytes.empty()) write_failures();
  }

  void drop_older_half() {
    const std::string kept = "[Earlier output was dropped.]\n" +
                             read_from_start(log_.get(), kMaxLogBytes).substr(log_bytes_ / 2);
    truncate_file(log_.get(), "log");
    log_bytes_ = 0;
    write_log(kept);
  }

  void write_failures() {
    if (proxy_ == nullptr) return;
    for (const HostFailure& failure : proxy_->failures()) {
      if (!logged_failures_.insert(failure.message).second) continue;
      write_log(
          fmt::format("[{}.{}]\n", failure.message,
                      !failure.need ? "" : " The job needs " + failure.need->name() + " too."));
    }
  }

  mutable std::mutex mutex_;  ///< Protects the status, the reason, and the bridges of `started_`.
  std::condition_variable ended_;
  JobStatus status_;
  std::string stop_reason_;
  bool was_reported_ = false;
  Fd log_;
  std::size_t log_bytes_ = 0;
  std::set<std::string> logged_failures_;
  std::optional<StartedCommand> started_;
  const HostProxy* proxy_ = started_->relays.proxy.get();
  std::jthread thread_;
};

Jobs::Jobs() = default;
Jobs::~Jobs() = default;

void Jobs::require_room() const {
  if (static_cast<std::size_t>(std::ranges::count_if(jobs_, &Job::runs)) >= kMaxRunning)
    throw tool_error("{} jobs are running, which is the limit. Stop one with: kill %NUMBER",
                     kMaxRunning);
}

int Jobs::add(std::string text, JobLog log, StartedCommand started) {
  jobs_.emplace_back(++last_number_, std::move(text), std::move(log), std::move(started));
  return last_number_;
}

std::vector<JobStatus> Jobs::list() const {
  std::vector<JobStatus> all;
  all.reserve(jobs_.size());
  for (const Job& job : jobs_) all.push_back(job.status());
  return all;
}

bool Jobs::any_runs() const { return std::ranges::any_of(jobs_, &Job::runs); }

void Jobs::share(const std::shared_ptr<TcpServer>& bridge) {
  for (Job& job : jobs_) job.share(bridge);
}

void Jobs::stop(int number, std::string_view reason) {
  for (Job& job : jobs_) {
    if (job.status().number != number) continue;
    if (!job.runs()) throw tool_error("Job {} is not running: it {}.", number, job.status().ending);
    job.ask_to_end(reason);
    return job.kill_at(Clock::now() + kMaxEnding);
  }
  throw tool_error("There is no job {}.", number);
}

void Jobs::stop_all(std::string_view reason) {
  for (Job& job : jobs_) job.ask_to_end(reason);
  const Deadline deadline = Clock::now() + kMaxEnding;
  for (Job& job : jobs_) job.kill_at(deadline);
}

std::vector<std::string> Jobs::take_news() {
  std::vector<std::string> news;
  for (Job& job : jobs_) {
    if (job.take_ending()) news.push_back(job.status().describe());
  }
  return news;
}

}  // namespace tenon
