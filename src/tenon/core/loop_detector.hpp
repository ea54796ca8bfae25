#pragma once

#include <cstddef>
#include <deque>

#include "tenon/core/message.hpp"

namespace tenon {

/// Detects a model that repeats the same few calls and gets the same results. Not thread-safe.
class LoopDetector {
 public:
  static constexpr std::size_t kLongestCycle = 3;
  static constexpr std::size_t kRepeatsToWarn = 3;
  static constexpr std::size_t kRepeatsToStop = 6;

  enum class Verdict { proceed, warn, stop };

  void add(const ToolCall& call, const ToolResult& result);

  /// Says `warn` once for each cycle.
  Verdict judge();

 private:
  std::size_t repeats() const;

  std::deque<std::size_t> latest_;  ///< Hashes of calls with their results, the newest first.
  bool has_warned_ = false;
};

}  // namespace tenon
