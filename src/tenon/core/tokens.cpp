#include "tenon/core/tokens.hpp"

#include <array>

#include "tenon/core/images.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

constexpr std::int64_t kFramingTokens = 8;  // The chat template's overhead for each block.

/// In tenths of a token. A Chinese character takes from 0.6 to 1.5, depending on the tokenizer.
constexpr std::uint8_t byte_weight(std::size_t byte) {
  if (byte >= 0xF0) return 30;
  if (byte >= 0xE0) return 15;
  if (byte >= 0xC0) return 8;
  if (byte >= 0x80) return 0;
  if (byte >= '0' && byte <= '9') return 10;
  const bool is_letter = (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
  return is_letter || byte == ' ' ? 3 : 6;
}

constexpr auto kByteWeights = [] {
  std::array<std::uint8_t, 256> weights{};
  for (std::size_t byte = 0; byte < weights.size(); ++byte) weights[byte] = byte_weight(byte);
  return weights;
}();

}  // namespace

std::int64_t estimate_tokens(std::string_view text) {
  std::int64_t tenths = 9;
  for (const char byte : text) tenths += kByteWeights[static_cast<unsigned char>(byte)];
  return tenths / 10;
}

std::int64_t estimate_tokens(const Message& message) {
  std::int64_t tokens = 0;
  for (const Block& block : message.blocks) {
    for (const Image& image : images_of(block)) tokens += estimate_tokens(image);
    tokens +=
        kFramingTokens +
        std::visit(
            Overloaded{[](const ToolCall& call) {
                         return estimate_tokens(call.name) + estimate_tokens(call.arguments);
                       },
                       [](const ToolResult& result) { return estimate_tokens(result.content); },
                       [](const auto& words) { return estimate_tokens(words.text); }},
            block);
  }
  return tokens;
}

std::int64_t estimate_tokens(const Request& request) {
  std::int64_t tokens = estimate_tokens(request.system);
  for (const ToolSpec& tool : request.tools) {
    tokens +=
        kFramingTokens + estimate_tokens(tool.name + tool.description + to_text(tool.parameters));
  }
  for (const Message& message : request.messages) tokens += estimate_tokens(message);
  return tokens;
}

std::string within_tokens(std::string_view text, std::int64_t max_tokens) {
  std::string fitted(text);
  std::size_t bytes = text.size();
  for (std::int64_t tokens = estimate_tokens(fitted); tokens > max_tokens && bytes > 0;
       tokens = estimate_tokens(fitted)) {
    bytes = bytes * static_cast<std::size_t>(std::max<std::int64_t>(0, max_tokens)) /
            static_cast<std::size_t>(tokens + 1);
    fitted = keep_ends(text, bytes, " [...] ");
  }
  return fitted;
}

}  // namespace tenon
