#include "tenon/tools/media/exif.hpp"

namespace tenon {

Orientation exif_orientation(std::string_view image) {
  constexpr std::string_view kMark("Exif\0\0", 6);
  constexpr std::size_t kOrientationTag = 0x112;
  constexpr std::size_t kEntryBytes = 12;
  const std::size_t start = image.substr(0, 70'000).find(kMark);
  if (!image.starts_with("\xFF\xD8") || start == std::string_view::npos) return {};
  const std::string_view tiff = image.substr(start + kMark.size());
  const auto number = [&](std::size_t at, std::size_t size) {
    std::size_t value = 0;
    for (std::size_t i = 0; i < size && at + size <= tiff.size(); ++i)
      value = value * 256 +
              static_cast<unsigned char>(tiff[at + (tiff.starts_with("II") ? size - 1 - i : i)]);
    return value;
  };
  const std::size_t directory = number(4, 4);
  for (std::size_t i = 0; i < number(directory, 2); ++i) {
    const std::size_t entry = directory + 2 + i * kEntryBytes;
    if (number(entry, 2) != kOrientationTag) continue;
    const std::size_t code = number(entry + 8, 2);
    return {code == 2 || code == 3 || code == 7 || code == 8,
            code == 3 || code == 4 || code == 6 || code == 7, code >= 5 && code <= 8};
  }
  return {};
}

}  // namespace tenon
