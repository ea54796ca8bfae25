#include "tenon/tools/support/seen_files.hpp"

#include <array>

#include "tenon/tools/support/text_file.hpp"

namespace tenon {

// By content: times change on a mere `touch`, and stay on a `cp -p`.
std::size_t SeenFiles::fingerprint(int fd) {
  auto hash = status_of(fd).size;
  if (hash > kMaxTextFileBytes) return hash;  // No tool replaces it anyway.
  std::array<char, 65536> buffer;
  for (std::size_t offset = 0;;) {
    const std::size_t size = read_at(fd, offset, buffer, "Cannot read the file");
    if (size == 0) return hash;
    hash = hash * 31 + std::hash<std::string_view>()({buffer.data(), size});
    offset += size;
  }
}

}  // namespace tenon
