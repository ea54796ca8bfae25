#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace tenon {

/// Parses server-sent events from chunks of any size. It reports only their data, because every
/// model service repeats the event's name there. Not thread-safe.
class SseParser {
 public:
  static constexpr std::size_t kMaxEventBytes = 16'000'000;

  using Sink = std::function<void(std::string_view data)>;
  explicit SseParser(Sink sink) : sink_(std::move(sink)) {}

  /// Throws Error if an event exceeds the limit.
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
