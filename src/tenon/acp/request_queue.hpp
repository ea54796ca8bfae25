#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "tenon/core/json.hpp"

namespace tenon::acp {

/// Runs one session's requests in order, on a thread of its own. A request that is cancelled still
/// runs, with its token stopped, so that it gets a response. Thread-safe.
class RequestQueue {
 public:
  static constexpr std::size_t kMaxWaiting = 1000;
  using Work = std::function<void(const std::stop_token&)>;  ///< It must not throw.

  RequestQueue() = default;
  /// Gives the remaining requests two seconds, then cancels them and waits for their end.
  ~RequestQueue();

  /// `id` is null for work that no request asked for. Throws RequestError if too many requests
  /// wait.
  void add(const Json& id, Work work, bool is_prompt = false);

  void cancel(const Json& id);
  void cancel_prompts();
  void cancel_running();
  bool is_idle();

 private:
  // NOLINTNEXTLINE(bugprone-exception-escape): a Json is moved without throwing.
  struct Pending {
    Json id;
    Work work;
    bool is_prompt;
    std::stop_source stop = {};
  };

  void cancel_if(const std::function<bool(const Pending&)>& matches);
  void serve(const std::stop_token& closing);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Pending> pending_;  ///< The first is running.
  std::jthread worker_{[this](const std::stop_token& closing) { serve(closing); }};
};

}  // namespace tenon::acp
