#pragma once

#include <unordered_set>

#include "tenon/core/error.hpp"
#include "tenon/core/provider.hpp"
#include "tenon/os/http.hpp"
#include "tenon/providers/wire/request_writer.hpp"

namespace tenon {

/// Streams replies from a model at a URL, over one persistent connection. The API key is sent only
/// to that URL. It leaves out an optional field that the service refuses, from then on. It does
/// not retry after a temporary failure: wrap it in a RetryingProvider.
class HttpProvider final : public Provider {
 public:
  /// The stream for the longest replies that services allow is about 100 MB, framing included.
  static constexpr std::size_t kMaxStreamBytes = 256'000'000;
  static constexpr std::chrono::hours kMaxReplyTime{4};  ///< Even if keep-alives continue.
  static constexpr int kMaxPauses = 16;
  static constexpr int kMaxAdaptations = 8;  ///< For one request.

  /// Throws Error if the endpoint's wire format is unknown. `client` may have a connection open
  /// already, and nothing else may use it afterwards.
  HttpProvider(Endpoint endpoint, const Environment& environment,
               std::shared_ptr<HttpClient> client = {});

  Reply complete(const Request& request, const EventSink& emit,
                 const std::stop_token& stop) override;

 private:
  void use(Endpoint endpoint);
  void undo_changes(const Endpoint& original, ErrorKind last_refusal);
  Reply complete_with_accepted_reasoning(const Request& request, const EventSink& emit,
                                         const std::stop_token& stop);
  Reply complete_across_pauses(const Request& request, const EventSink& emit,
                               const std::stop_token& stop);
  Reply stream(const Request& request, ReplyReader& reader, const std::stop_token& stop);

  Endpoint endpoint_;
  std::unique_ptr<RequestWriter> writer_;
  std::shared_ptr<HttpClient> client_;
  std::unordered_set<std::string> rejected_signatures_;
};

}  // namespace tenon
