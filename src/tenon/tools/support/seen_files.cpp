#include "tenon/tools/support/seen_files.hpp"

#include <unistd.h>

#include <array>

#include "tenon/tools/support/text_file.hpp"

namespace tenon {

// By content: times change on a mere `touch`, and stay on a `cp -p`.
std::size_t SeenFiles::fingerprint(int fd) {
  auto hash = static_cast<std::size_t>(status_of(fd).st_size);
  if (hash > kMaxTextFileBytes) return hash;  // No tool replaces it anyway.
  std::array<char, 65536> buffer;
  for (off_t offset = 0;;) {
    const ssize_t size = ::pread(fd, buffer.data(), buffer.size(), offset);
    if (size < 0) throw_errno("Cannot read the file");
    if (size == 0) return hash;
    hash =
        hash * 31 + std::hash<std::string_view>()({buffer.data(), static_cast<std::size_t>(size)});
    offset += size;
  }
}

}  // namespace tenon
