#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>

namespace tenon {

/// Lets worker threads run functions on the thread that created it, its owner. On the owner's
/// thread, a function simply runs at once. Thread-safe.
class Mailbox {
 public:
  void post(std::function<void()> work) {
    if (std::this_thread::get_id() == owner_) return work();
    const std::lock_guard lock(mutex_);
    queue_.push_back(std::move(work));
    posted_.notify_one();
  }

  /// Waits for the function, and passes on its result or its exception.
  template <class Work>
  auto ask(Work work) {
    const auto task = std::make_shared<std::packaged_task<decltype(work())()>>(std::move(work));
    auto result = task->get_future();
    post([task] { (*task)(); });
    return result.get();
  }

  /// For the owner: waits for one posted function, and runs it.
  void run_next() {
    std::unique_lock lock(mutex_);
    posted_.wait(lock, [this] { return !queue_.empty(); });
    const std::function<void()> work = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    work();
  }

 private:
  std::thread::id owner_ = std::this_thread::get_id();
  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> queue_;
};

}  // namespace tenon
