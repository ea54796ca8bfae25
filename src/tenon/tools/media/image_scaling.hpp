// Decodes and scales images. The input may be hostile, so call this only in a Converter.
#pragma once

#include <string>
#include <string_view>

namespace tenon {

inline constexpr int kMaxImageSide = 1568;
inline constexpr std::size_t kMaxImageBytes = 1'000'000;
inline constexpr std::size_t kMaxSourcePixels = 120'000'000;

/// Takes PNG, JPEG, GIF, WebP or BMP. Returns a line with the new width and height and the old
/// ones, and then a PNG or a JPEG within the limits, upright and opaque. Throws ToolError.
std::string scale_image(std::string_view bytes);

}  // namespace tenon
