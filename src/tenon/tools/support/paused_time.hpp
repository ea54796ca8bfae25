#pragma once

#include <mutex>

#include "tenon/core/scope_exit.hpp"
#include "tenon/os/fd.hpp"

namespace tenon {

/// Adds up the time of pauses, which must not overlap. Thread-safe.
class PausedTime {
 public:
  /// The pause lasts as long as the result.
  [[nodiscard]] auto pause() {
    const std::lock_guard lock(mutex_);
    since_ = Clock::now();
    return ScopeExit([this] {
      const std::lock_guard ending(mutex_);
      ended_ += Clock::now() - since_;
      since_ = kNever;
    });
  }

  /// Includes the current pause so far.
  Clock::duration total() const {
    const std::lock_guard lock(mutex_);
    return since_ == kNever ? ended_ : ended_ + (Clock::now() - since_);
  }

 private:
  mutable std::mutex mutex_;
  Clock::duration ended_ = {};
  Deadline since_ = kNever;
};

}  // namespace tenon
