#pragma once

#include <string>
#include <string_view>

#include "tenon/core/provider.hpp"

namespace tenon {

/// Builds one reply from the events of its stream, and emits text and reasoning on the way. Borrows
/// the sink. Members throw Error past the limits. Not thread-safe.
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
  bool is_whole() const { return !stop_reason.empty(); }

  /// The service wants the request again, with this reply at its end.
  bool is_paused() const { return stop_reason == "pause_turn"; }

  /// Throws Error if the service's reason for stopping is a failure.
  Reply finish();

 protected:
  virtual std::vector<Block> take_blocks() = 0;

  /// These append to what is kept of the reply.
  void keep(std::string& kept, std::string_view more);
  void keep_text(std::string& kept, const std::string& more);
  void keep_reasoning(std::string& kept, const std::string& more);
  void count_block();

  /// A member of a service's usage, held to a range in which sums can't overflow.
  static std::int64_t token_count(const Json& counts, std::string_view name);

  std::string stop_reason;  ///< In any service's words.
  Usage usage;

 private:
  const EventSink& emit_;
  std::size_t bytes_ = 0;
  std::size_t blocks_ = 0;
};

}  // namespace tenon
