#pragma once

#include <unordered_set>

#include "tenon/core/provider.hpp"
#include "tenon/os/http.hpp"
#include "tenon/providers/wire/request_writer.hpp"

namespace tenon {

/// A model behind a URL, streamed over one kept connection. The key goes nowhere else, and appears
/// in no error. It does not retry: wrap it in a RetryingProvider.
class HttpProvider final : public Provider {
 public:
  /// The stream for the longest replies that services allow is about 100 MB, framing included.
  static constexpr std::size_t kMaxStreamBytes = 256'000'000;
  static constexpr std::chrono::hours kMaxReplyTime{4};  ///< Keep-alives can't hold it forever.
  static constexpr int kMaxPauses = 16;

  /// Throws Error if the endpoint's wire format is unknown.
  HttpProvider(Endpoint endpoint, const Environment& environment);

  Reply complete(const Request& request, const EventSink& emit,
                 const std::stop_token& stop) override;

 private:
  Reply with_accepted_reasoning(const Request& request, const EventSink& emit,
                                const std::stop_token& stop);
  Reply through_pauses(const Request& request, const EventSink& emit, const std::stop_token& stop);
  Reply stream(const Request& request, ReplyReader& reader, const std::stop_token& stop);

  Endpoint endpoint_;
  WireFormat format_;
  RequestWriter writer_{endpoint_, format_};
  HttpClient client_;
  std::unordered_set<std::string> refused_signatures_;
};

}  // namespace tenon
