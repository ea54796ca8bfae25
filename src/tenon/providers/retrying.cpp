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
Seconds backoff(int failures) {
  const Seconds doubled = RetryingProvider::kFirstWait * (1 << std::min(failures - 1, 10));
  std::random_device source;
  return std::min<Seconds>(doubled, RetryingProvider::kLongestWait) *
         std::uniform_real_distribution(0.8, 1.2)(source);
}

}  // namespace

Reply RetryingProvider::complete(const Request& request, const EventSink& emit,
                                 const std::stop_token& stop) {
  for (int tried = 1;; ++tried) {
    try {
      Reply reply = inner_->complete(request, emit, stop);
      has_reached_ = true;
      return reply;
    } catch (const TransientError& error) {
      has_reached_ = has_reached_ || dynamic_cast<const Unreachable*>(&error) == nullptr;
      const int tries = has_reached_ ? tries_ : std::min(tries_, kMaxTriesToReach);
      if (tried == 1 && tries == 1) throw;
      if (tried >= tries) {
        throw task_error(error.kind(), "{} (Tried {} times.)", error.what(), tried);
      }
      const Seconds wait = error.wait() ? Seconds(*error.wait()) : backoff(tried);
      if (wait > kMaxAskedWait) {
        throw task_error(error.kind(), "{} It asks for a wait of {:.0f} minutes.", error.what(),
                         wait.count() / 60);
      }
      emit(NoticeEvent{NoticeEvent::Kind::retry,
                       fmt::format("{} (Try {} of {} in {:.1f} s.)",
                                   abbreviate(split(error.what(), '\n').front(), 300), tried + 1,
                                   tries, wait.count())});
      sleep_for(duration_cast<Clock::duration>(wait), stop);
    }
  }
}

}  // namespace tenon
