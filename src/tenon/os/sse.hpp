#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace tenon {

/// Splits a stream of server-sent events, however its bytes arrive. Only the data matters: every
/// model service repeats the event's name inside it. Not thread-safe.
class SseParser {
 public:
  static constexpr std::size_t kMaxEventBytes = 16'000'000;

  using Sink = std::function<void(std::string_view data)>;
  explicit SseParser(Sink sink) : sink_(std::move(sink)) {}

  /// Throws Error for an event past the limit.
  void feed(std::string_view bytes);

  /// Delivers a last event that no blank line followed.
  void finish();

 private:
  void end_line();

  Sink sink_;
  std::string line_;
  std::string data_;
  bool after_carriage_return_ = false;
};

}  // namespace tenon
