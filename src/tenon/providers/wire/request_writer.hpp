#pragma once

#include <optional>
#include <vector>

#include "tenon/core/message_fold.hpp"
#include "tenon/providers/wire/wire.hpp"

namespace tenon {

/// Writes one request after another into the same body, so that a message is serialised once
/// however often it is sent. Borrows the endpoint. Not thread-safe.
class RequestWriter {
 public:
  RequestWriter(const Endpoint& endpoint, WireFormat format)
      : endpoint_(endpoint), format_(format) {}

  /// The result is valid until the next call. Do not modify its body.
  HttpRequest& write(const Request& request);

 private:
  struct Written {
    std::size_t size = 0;  ///< Bytes of the messages written so far.
    bool has_reasoned = false;
    std::size_t user_end = 0;  ///< Where the latest user message ends.
    std::size_t earlier_user_end = 0;
  };

  bool has_same_head(const Request& request) const;
  void write_head(const Request& request);
  Written write_message(Written before, const Message& message);
  void add_cache_marks(const Written& written);
  void remove_cache_marks();

  const Endpoint& endpoint_;
  WireFormat format_;
  HttpRequest http_ = {.url = "", .json = ""};
  std::size_t head_size_ = 0;  ///< Bytes before the first message.
  std::optional<Request> head_;
  std::vector<ToolSpec> head_tools_;
  MessageFold<Written> written_;
  std::vector<std::size_t> marks_;
};

}  // namespace tenon
