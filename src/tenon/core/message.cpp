#include "tenon/core/message.hpp"

namespace tenon {

std::string Message::text() const {
  std::string joined;
  for (const Text* block : all<Text>()) {
    if (!joined.empty()) joined += "\n\n";
    joined += block->text;
  }
  return joined;
}

Usage& Usage::operator+=(const Usage& other) {
  if (input_tokens == 0 && output_tokens == 0) {
    cost = other.cost;
  } else if (cost && other.cost && cost->currency == other.cost->currency) {
    cost->amount += other.cost->amount;
  } else if (other.input_tokens > 0 || other.output_tokens > 0) {
    cost.reset();
  }
  cache_write_tokens += other.cache_write_tokens;
  input_tokens += other.input_tokens;
  output_tokens += other.output_tokens;
  cached_tokens += other.cached_tokens;
  return *this;
}

}  // namespace tenon
