#pragma once

#include <string>
#include <string_view>

#include "tenon/core/provider.hpp"

namespace tenon {

/// Builds one reply from the events of its stream, and emits text and reasoning as they arrive.
/// Borrows the sink. Methods throw Error when a limit is exceeded. Not thread-safe.
class ReplyReader {
 public:
  /// Five times the longest reply that a service allows.
  static constexpr std::size_t kMaxBytes = 8'000'000;
  static constexpr std::size_t kMaxBlocks = 1000;
  static constexpr std::int64_t kMaxTokens = 1'000'000'000;

  explicit ReplyReader(const EventSink& emit) : emit_(emit) {}
  virtual ~ReplyReader() = default;

  virtual void read(const Json& event) = 0;

  /// False if the stream stopped before the reply did.
  bool is_complete() const { return !stop_reason.empty(); }

  /// For a stream that ends properly, but gives no reason.
  void assume_complete() { stop_reason = is_complete() ? stop_reason : "stop"; }
  std::size_t bytes_read() const { return bytes_; }
  /// True if the service wants the request sent again, with this reply appended.
  bool is_paused() const { return stop_reason == "pause_turn"; }

  /// Throws Error if the service's reason for stopping is a failure.
  Reply finish();

 protected:
  virtual std::vector<Block> take_blocks() = 0;

  /// These append to a part of the reply, and count the bytes against the limit.
  void keep(std::string& kept, std::string_view more);
  void keep_text(std::string& kept, const std::string& more);
  void keep_reasoning(std::string& kept, const std::string& more);
  void count_block();

  /// Reads a token count, clamped so that sums can't overflow.
  static std::int64_t token_count(const Json& counts, std::string_view name);

  std::string stop_reason;  ///< As the service sent it.
  Usage usage;

 private:
  const EventSink& emit_;
  std::size_t bytes_ = 0;
  std::size_t blocks_ = 0;
};

}  // namespace tenon
