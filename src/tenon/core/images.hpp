// Images in a conversation: what they cost, and which of them a request keeps. Pure.
#pragma once

#include <functional>
#include <span>

#include "tenon/core/message_fold.hpp"

namespace tenon {

/// Some services want smaller images in a request that has more.
inline constexpr std::size_t kMaxRequestImages = 20;

/// The images of a text or of a result. Other blocks have none.
std::span<const Image> images_of(const Block& block);
std::span<Image> images_of(Block& block);

bool has_images(const Message& message);

/// Says whether a conversation has images, and looks at each message only once. Not thread-safe.
class ImageFinder {
 public:
  bool finds_any(const Messages& messages);

 private:
  MessageFold<int> messages_with_images_;
};

std::int64_t estimate_tokens(const Image& image);

/// Is called for each image, oldest first. Returns why it is left out, or "" to keep it.
using ImageFilter = std::function<std::string_view(const Image&)>;

/// A line of text takes the place of each image that is left out.
Messages filter_images(Messages messages, const ImageFilter& reason_to_omit);

/// Keeps the latest images, within `max_tokens` and kMaxRequestImages. The oldest are dropped in
/// batches, because each change to an old message makes the service read the rest again.
Messages with_latest_images(Messages messages, std::int64_t max_tokens);

}  // namespace tenon
