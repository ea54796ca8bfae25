#pragma once

#include "tenon/core/provider.hpp"
#include "tenon/os/http.hpp"
#include "tenon/providers/wire.hpp"

namespace tenon {

/// A model behind a URL, streamed over one kept connection. The key goes nowhere else, and appears
/// in no error.
class HttpProvider final : public Provider {
 public:
  /// The stream for the longest replies that services allow is about 100 MB, framing included.
  static constexpr std::size_t kMaxStreamBytes = 256'000'000;

  /// Throws Error if the endpoint's wire format is unknown.
  HttpProvider(Endpoint endpoint, const Environment& environment);

  Reply complete(const Request& request, const EventSink& emit,
                 const std::stop_token& stop) override;

 private:
  Reply stream(const Request& request, const EventSink& emit, const std::stop_token& stop);

  Endpoint endpoint_;
  WireFormat format_;
  HttpClient client_;
};

}  // namespace tenon
