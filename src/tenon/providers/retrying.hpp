#pragma once

#include <chrono>
#include <memory>

#include "tenon/core/error.hpp"
#include "tenon/core/provider.hpp"

namespace tenon {

/// Retries a request after a TransientError. Each wait is announced by a `retry` notice, which also
/// discards the text that the failed try has streamed. Owns the provider that it wraps.
class RetryingProvider final : public Provider {
 public:
  static constexpr int kDefaultTries = 8;
  /// For a server that has never answered, whose address is more likely wrong than busy.
  static constexpr int kMaxTriesToReach = 3;
  static constexpr std::chrono::milliseconds kFirstWait{500};
  static constexpr std::chrono::seconds kLongestWait{8};
  /// Most rate limits count by the minute, and other clients may share them.
  static constexpr std::chrono::seconds kRateLimitPatience{180};
  static constexpr std::chrono::seconds kLongestRateLimitWait{15};
  static constexpr std::chrono::seconds kMaxAskedWait{600};  ///< Asked for more, it gives up.

  /// With `outlasts_rate_limits`, a rate limit is retried for kRateLimitPatience, whatever `tries`
  /// is.
  explicit RetryingProvider(std::shared_ptr<Provider> inner, int tries = kDefaultTries,
                            bool outlasts_rate_limits = false)
      : inner_(std::move(inner)), tries_(tries), outlasts_rate_limits_(outlasts_rate_limits) {}

  Reply complete(const Request& request, const EventSink& emit,
                 const std::stop_token& stop) override;

 private:
  /// Of one request.
  struct Failures {
    int count = 0;
    int waited_out = 0;  ///< Rate limits, which do not use up the tries for other failures.
    std::chrono::duration<double> waited{};
  };

  /// Returns the wait before the next try. Throws Error if there is to be none.
  std::chrono::duration<double> announce_retry(const TransientError& error, Failures& failures,
                                               const EventSink& emit) const;

  std::shared_ptr<Provider> inner_;
  int tries_;
  bool outlasts_rate_limits_;
  bool has_reached_ = false;
};

}  // namespace tenon
