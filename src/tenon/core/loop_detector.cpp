#include "tenon/core/loop_detector.hpp"

#include <algorithm>
#include <utility>

#include "tenon/core/json.hpp"

namespace tenon {
namespace {

/// The same for any spacing and order of arguments.
std::size_t arguments_hash(const std::string& text) {
  const std::hash<std::string> hash;
  const std::optional<Json> arguments = try_parse_json(text);
  if (!arguments || !arguments->is_object()) return hash(text);
  std::size_t sum = 0;
  for (const auto& [name, value] : arguments->items()) sum += hash(name + "=" + to_text(value));
  return sum;
}

}  // namespace

void LoopDetector::add(const ToolCall& call, const ToolResult& result) {
  const std::hash<std::string> hash;
  latest_.push_front((hash(call.name) * 31 + arguments_hash(call.arguments)) * 31 +
                     hash(result.content));
  if (latest_.size() > kLongestCycle * kRepeatsToStop) latest_.pop_back();
}

LoopDetector::Verdict LoopDetector::judge() {
  const std::size_t count = repeats();
  const bool had_warned = std::exchange(has_warned_, count >= kRepeatsToWarn);
  if (!has_warned_) return Verdict::proceed;
  if (!had_warned) return Verdict::warn;
  return count >= kRepeatsToStop ? Verdict::stop : Verdict::proceed;
}

std::size_t LoopDetector::repeats() const {
  std::size_t most = 0;
  for (std::size_t period = 1; period <= std::min(kLongestCycle, latest_.size()); ++period) {
    std::size_t length = period;
    while (length < latest_.size() && latest_[length] == latest_[length - period]) ++length;
    most = std::max(most, length / period);
  }
  return most;
}

}  // namespace tenon
