#include "tenon/tools/media/image_scaling.hpp"

#include <fmt/format.h>
#include <webp/decode.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "tenon/core/make_error.hpp"
#include "tenon/tools/media/exif.hpp"

#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#define STB_IMAGE_STATIC
#define STB_IMAGE_RESIZE_STATIC
#define STB_IMAGE_WRITE_STATIC
#define STBI_NO_STDIO
#define STBI_WRITE_NO_STDIO
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_ONLY_GIF
#define STBI_ONLY_BMP
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#if __has_include(<stb/stb_image_resize2.h>)
#include <stb/stb_image_resize2.h>
#else
#include <stb/stb_image_resize.h>

#include <span>
#endif
#pragma GCC diagnostic pop

namespace tenon {
namespace {

constexpr int kRgb = 3;
constexpr int kRgba = 4;

struct Bitmap {
  int width = 0;
  int height = 0;
  std::vector<unsigned char> rgb = {};
  bool was_transparent = false;

  std::size_t pixels() const { return index(0, height); }
  std::size_t index(int x, int y) const {
    return static_cast<std::size_t>(y) * static_cast<std::size_t>(width) +
           static_cast<std::size_t>(x);
  }
};

/// Services show transparency as black, which hides black text.
void paint_on_white(std::span<const unsigned char> rgba, Bitmap& bitmap) {
  bitmap.rgb.resize(bitmap.pixels() * kRgb);
  unsigned char* out = bitmap.rgb.data();
  for (const unsigned char* pixel = rgba.data(); pixel != rgba.data() + rgba.size();
       pixel += kRgba) {
    const int alpha = pixel[kRgb];
    bitmap.was_transparent = bitmap.was_transparent || alpha < 255;
    for (int c = 0; c < kRgb; ++c)
      *out++ = static_cast<unsigned char>(255 - (255 - pixel[c]) * alpha / 255);
  }
}

Bitmap decode_image(std::string_view bytes) {
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  const auto size = static_cast<int>(bytes.size());
  Bitmap bitmap;
  int channels = 0;
  const bool is_webp = WebPGetInfo(data, bytes.size(), &bitmap.width, &bitmap.height) != 0;
  if (!is_webp) stbi_info_from_memory(data, size, &bitmap.width, &bitmap.height, &channels);
  if (std::abs(1.0 * bitmap.width * bitmap.height) > kMaxSourcePixels)
    throw tool_error("The image has {}x{} pixels, and the limit is {} million.", bitmap.width,
                     bitmap.height, kMaxSourcePixels / 1'000'000);
  const std::unique_ptr<unsigned char, void (*)(void*)> rgba(
      is_webp ? WebPDecodeRGBA(data, bytes.size(), nullptr, nullptr)
              : stbi_load_from_memory(data, size, &bitmap.width, &bitmap.height, &channels, kRgba),
      std::free);
  if (!rgba || bitmap.pixels() == 0)
    throw ToolError("The image is damaged, or it is not a PNG, JPEG, GIF, BMP or still WebP.");
  paint_on_white({rgba.get(), bitmap.pixels() * kRgba}, bitmap);
  return bitmap;
}

Bitmap shrunk(Bitmap source) {
  const double factor = static_cast<double>(kMaxImageSide) / std::max(source.width, source.height);
  if (factor >= 1) return source;
  const auto side = [&](int old) {
    return std::max(1, static_cast<int>(std::lround(old * factor)));
  };
  Bitmap small{side(source.width), side(source.height)};
  small.rgb.resize(small.pixels() * kRgb);
#if __has_include(<stb/stb_image_resize2.h>)
  constexpr auto kLayout = STBIR_RGB;
  const auto resize = stbir_resize_uint8_linear;
#else
  constexpr int kLayout = kRgb;
  const auto resize = stbir_resize_uint8;
#endif
  if (!static_cast<bool>(resize(source.rgb.data(), source.width, source.height, 0, small.rgb.data(),
                                small.width, small.height, 0, kLayout)))
    throw std::bad_alloc();
  return small;
}

Bitmap turned_upright(const Bitmap& stored, Orientation orientation) {
  Bitmap upright = stored;
  if (orientation.swaps_axes) std::swap(upright.width, upright.height);
  for (int y = 0; y < stored.height; ++y) {
    for (int x = 0; x < stored.width; ++x) {
      int to_x = orientation.mirrors_x ? stored.width - 1 - x : x;
      int to_y = orientation.mirrors_y ? stored.height - 1 - y : y;
      if (orientation.swaps_axes) std::swap(to_x, to_y);
      std::copy_n(&stored.rgb[stored.index(x, y) * kRgb], kRgb,
                  &upright.rgb[upright.index(to_x, to_y) * kRgb]);
    }
  }
  return upright;
}

/// PNG keeps text sharp, so it is used where it fits.
std::string encode_image(const Bitmap& bitmap, bool is_photo) {
  const auto append = [](void* bytes, void* data, int size) {
    static_cast<std::string*>(bytes)->append(static_cast<const char*>(data),
                                             static_cast<std::size_t>(size));
  };
  std::string bytes;
  if (!is_photo)
    stbi_write_png_to_func(append, &bytes, bitmap.width, bitmap.height, kRgb, bitmap.rgb.data(), 0);
  for (const int quality : {85, 60, 30, 10}) {
    if (!bytes.empty() && bytes.size() <= kMaxImageBytes) break;
    bytes.clear();
    stbi_write_jpg_to_func(append, &bytes, bitmap.width, bitmap.height, kRgb, bitmap.rgb.data(),
                           quality);
  }
  return bytes;
}

}  // namespace

std::string scale_image(std::string_view bytes) {
  Bitmap source = decode_image(bytes);
  const Orientation orientation = exif_orientation(bytes);
  auto [width, height] = std::pair(source.width, source.height);
  if (orientation.swaps_axes) std::swap(width, height);
  const bool is_photo = bytes.starts_with("\xFF\xD8");
  const bool can_stay = (is_photo || bytes.starts_with("\x89PNG")) &&
                        bytes.size() <= kMaxImageBytes &&
                        std::max(width, height) <= kMaxImageSide && !source.was_transparent &&
                        orientation == Orientation();
  if (can_stay) return fmt::format("{0} {1} {0} {1}\n{2}", width, height, bytes);
  const Bitmap shown = turned_upright(shrunk(std::move(source)), orientation);
  return fmt::format("{} {} {} {}\n{}", shown.width, shown.height, width, height,
                     encode_image(shown, is_photo));
}

}  // namespace tenon
