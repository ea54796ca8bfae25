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
  input_tokens += other.input_tokens;
  output_tokens += other.output_tokens;
  cached_tokens += other.cached_tokens;
  return *this;
}

}  // namespace tenon
