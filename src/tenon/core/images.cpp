#include "tenon/core/images.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

namespace tenon {
namespace {

template <class Span, class AnyBlock>
Span own_images(AnyBlock& block) {
  if (auto* text = std::get_if<Text>(&block)) return text->images;
  if (auto* result = std::get_if<ToolResult>(&block)) return result->images;
  return {};
}

void omit_image(Block& block, std::size_t index, std::string_view reason) {
  const auto omit = [&](std::string& text, std::vector<Image>& images) {
    images.erase(images.begin() + static_cast<std::ptrdiff_t>(index));
    const std::string line = fmt::format("\n[An image is not shown: {}.]", reason);
    if (!text.ends_with(line)) text += line;
  };
  if (auto* text = std::get_if<Text>(&block)) omit(text->text, text->images);
  if (auto* result = std::get_if<ToolResult>(&block)) omit(result->content, result->images);
}

std::size_t count_dropped_images(const Messages& messages, std::int64_t max_tokens) {
  std::deque<std::int64_t> kept;
  std::int64_t tokens = 0;
  std::size_t dropped = 0;
  const auto exceeds = [&](int divisor) {
    return tokens * divisor > max_tokens || std::ssize(kept) * divisor > int{kMaxRequestImages};
  };
  const auto drop_to = [&](int divisor, std::size_t least) {
    for (; kept.size() > least && exceeds(divisor); kept.pop_front(), ++dropped)
      tokens -= kept.front();
  };
  for (const Message& message : messages) {
    const std::size_t before = kept.size();
    for (const Block& block : message.blocks) {
      for (const Image& image : images_of(block))
        tokens += kept.emplace_back(estimate_tokens(image));
    }
    if (!exceeds(1)) continue;
    drop_to(2, std::max<std::size_t>(kept.size() - before, 1));  // The new ones are not yet seen.
    drop_to(1, 1);
  }
  return dropped;
}

}  // namespace

std::span<const Image> images_of(const Block& block) {
  return own_images<std::span<const Image>>(block);
}

std::span<Image> images_of(Block& block) { return own_images<std::span<Image>>(block); }

bool has_images(const Message& message) {
  return std::ranges::any_of(message.blocks,
                             [](const Block& block) { return !images_of(block).empty(); });
}

bool ImageFinder::finds_any(const Messages& messages) {
  return messages_with_images_.over(messages, [](int count, const Message& next) {
    return has_images(next) ? count + 1 : count;
  }) > 0;
}

std::int64_t estimate_tokens(const Image& image) {
  constexpr std::int64_t kPixelsPerToken = 750;  // Anthropic's rate. Most others are cheaper.
  constexpr std::int64_t kSmallest = 85;
  return std::max(kSmallest, std::int64_t{image.width} * image.height / kPixelsPerToken);
}

Messages filter_images(Messages messages, const ImageFilter& reason_to_omit) {
  for (std::size_t m = 0; m < messages.size(); ++m) {
    for (std::size_t b = 0; b < messages[m].blocks.size(); ++b) {
      for (std::size_t i = 0; i < images_of(messages[m].blocks[b]).size();) {
        const std::string_view reason = reason_to_omit(images_of(messages[m].blocks[b])[i]);
        if (reason.empty())
          ++i;
        else
          omit_image(messages.edit(m).blocks[b], i, reason);
      }
    }
  }
  return messages;
}

Messages with_latest_images(Messages messages, std::int64_t max_tokens) {
  const std::size_t dropped = count_dropped_images(messages, max_tokens);
  std::size_t seen = 0;
  return filter_images(std::move(messages), [&](const Image& image) -> std::string_view {
    if (seen++ < dropped) return "later images need its room. Read it again if you need it";
    return image.bytes ? "" : "its stored copy is lost";
  });
}

}  // namespace tenon
