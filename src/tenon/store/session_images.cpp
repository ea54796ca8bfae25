#include "tenon/store/session_images.hpp"

#include "tenon/core/images.hpp"
#include "tenon/os/sha256.hpp"

namespace tenon {
namespace {

/// A record may be damaged, so its text must not choose the path.
fs::path image_path(const fs::path& session_file, const Image& image) {
  const std::string name = image.id.substr(0, image.id.find_first_not_of("0123456789abcdef"));
  return image_folder_of(session_file) /
         (name + (image.media_type == "image/png" ? ".png" : ".jpg"));
}

}  // namespace

fs::path image_folder_of(const fs::path& session_file) {
  return fs::path(session_file).replace_extension(".images");
}

void store_images(const fs::path& session_file, const Message& message) {
  for (const Block& block : message.blocks) {
    for (const Image& image : images_of(block)) {
      if (!image.bytes) continue;
      make_private_folders(image_folder_of(session_file));
      write_private_file(image_path(session_file, image), *image.bytes);
    }
  }
}

void load_latest_images(const fs::path& session_file, std::vector<Entry>& entries) {
  std::vector<Image*> images;
  for (Entry& entry : entries) {
    for (Block& block : entry.message.blocks) {
      for (Image& image : images_of(block)) images.push_back(&image);
    }
  }
  for (Image* image : std::span(images).last(std::min(images.size(), kMaxRequestImages))) {
    std::string bytes = read_or_empty(image_path(session_file, *image));
    if (sha256(bytes) == image->id) image->bytes = std::make_shared<std::string>(std::move(bytes));
  }
}

}  // namespace tenon
