#include "tenon/providers/retrying.hpp"

#include <fmt/format.h>

#include <random>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/fd.hpp"
#include "tenon/os/http.hpp"

namespace tenon {
namespace {

using Seconds = std::chrono::duration<double>;

/// The jitter keeps many clients that failed together from coming back together.
Seconds jittered(Seconds wait) {
  std::random_device source;
  return wait * std::uniform_real_distribution(0.8, 1.2)(source);
}

/// A hint that did not help is too short, so under a rate limit it becomes only the first wait.
Seconds wait_after(const TransientError& error, int failures) {
  const bool is_rate_limit = error.kind() == ErrorKind::rate_limit;
  const TransientError::Wait hint = error.wait();
  if (hint && (!is_rate_limit || failures == 1)) return *hint;
  const Seconds first =
      std::max(hint.value_or(RetryingProvider::kFirstWait), std::chrono::milliseconds(1));
  const Seconds longest =
      is_rate_limit ? RetryingProvider::kLongestRateLimitWait : RetryingProvider::kLongestWait;
  return std::max<Seconds>(hint.value_or(std::chrono::milliseconds(0)),
                           jittered(std::min(first * (1 << std::min(failures - 1, 20)), longest)));
}

}  // namespace

Reply RetryingProvider::complete(const Request& request, const EventSink& emit,
                                 const std::stop_token& stop) {
  for (Failures failures;;) {
    try {
      Reply reply = inner_->complete(request, emit, stop);
      has_reached_ = true;
      return reply;
    } catch (const TransientError& error) {
      has_reached_ = has_reached_ || dynamic_cast<const Unreachable*>(&error) == nullptr;
      if (tries_ == 1) throw;
      sleep_for(duration_cast<Clock::duration>(announce_retry(error, failures, emit)), stop);
    }
  }
}

Seconds RetryingProvider::announce_retry(const TransientError& error, Failures& failures,
                                         const EventSink& emit) const {
  const int tried = ++failures.count;
  const bool is_rate_limit = error.kind() == ErrorKind::rate_limit;
  const bool is_patient =
      outlasts_rate_limits_ && is_rate_limit && failures.waited < kRateLimitPatience;
  failures.waited_out += is_patient ? 1 : 0;
  const int tries = has_reached_ ? tries_ : std::min(tries_, kMaxTriesToReach);
  const int limit = tries + (is_rate_limit ? 0 : failures.waited_out);
  if (tried >= limit && !is_patient)
    throw task_error(error.kind(), "{} (Tried {} times.)", error.what(), tried);
  const Seconds wait = wait_after(error, tried);
  failures.waited += wait;
  if (wait > kMaxAskedWait) {
    throw task_error(error.kind(), "{} It asks for a wait of {:.0f} minutes.", error.what(),
                     wait.count() / 60);
  }
  emit(NoticeEvent{
      NoticeEvent::Kind::retry,
      fmt::format("{} (Try {}{} in {:.1f} s.)", abbreviate(split(error.what(), '\n').front(), 300),
                  tried + 1, is_patient ? "" : fmt::format(" of {}", limit), wait.count())});
  return wait;
}

}  // namespace tenon
