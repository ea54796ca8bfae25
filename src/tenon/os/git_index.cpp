#include "tenon/os/git_index.hpp"

#include "tenon/core/text.hpp"
#include "tenon/os/git_repository.hpp"

namespace tenon {
namespace {

std::uint32_t big_endian(std::string_view bytes, std::size_t offset, std::size_t size = 4) {
  std::uint32_t value = 0;
  for (const char byte : bytes.substr(offset, size))
    value = value << 8U | static_cast<unsigned char>(byte);
  return value;
}

/// In version 4, how many bytes to remove from the end of the previous path.
std::size_t take_removed_count(std::string_view& rest) {
  std::size_t count = 0;
  while (!rest.empty()) {
    const auto byte = static_cast<unsigned char>(rest.front());
    rest.remove_prefix(1);
    count |= byte & 0x7FU;
    if (byte < 0x80U) break;
    count = (count + 1) << 7U;
  }
  return count;
}

}  // namespace

bool IndexedFile::matches(const FileStatus& status) const {
  return seconds == static_cast<std::uint32_t>(status.modified.tv_sec) &&
         nanoseconds == status.modified.tv_nsec && size == static_cast<std::uint32_t>(status.size);
}

IndexedFiles parse_git_index(std::string_view bytes, std::size_t hash_bytes,
                             const std::function<bool(std::string_view path)>& is_wanted) {
  constexpr std::size_t kHeaderBytes = 12;
  constexpr std::size_t kMaxPathBytes = 4096;
  constexpr std::uint32_t kExtended = 0x4000;
  constexpr std::uint32_t kIntentToAdd = 0x2000;
  constexpr std::uint32_t kSkipWorktree = 0x4000;
  const std::size_t flags_at = 40 + hash_bytes;
  IndexedFiles files;
  if (bytes.size() < kHeaderBytes || !bytes.starts_with("DIRC")) return files;
  const bool is_compressed = big_endian(bytes, 4) == 4;
  std::string_view rest = bytes.substr(kHeaderBytes);
  std::string path;
  for (std::uint32_t left = big_endian(bytes, 8); left > 0 && rest.size() > flags_at + 4; --left) {
    const std::string_view entry = rest;
    const bool is_extended = (big_endian(entry, flags_at, 2) & kExtended) != 0;
    rest.remove_prefix(flags_at + (is_extended ? 4 : 2));
    const std::size_t removed = is_compressed ? take_removed_count(rest) : path.size();
    const std::size_t end = rest.find('\0');
    if (removed > path.size() || end > kMaxPathBytes || path.size() > kMaxPathBytes) break;
    path.replace(path.size() - removed, removed, rest.substr(0, end));
    const std::size_t used = entry.size() - rest.size() + end + 1;
    rest = entry.substr(std::min(entry.size(), is_compressed ? used : (used + 7) / 8 * 8));
    const std::uint32_t flags = is_extended ? big_endian(entry, flags_at + 2, 2) : 0;
    if (is_wanted(path))
      files[path] = {big_endian(entry, 8),        big_endian(entry, 12),
                     big_endian(entry, 36),       big_endian(entry, 24),
                     (flags & kIntentToAdd) != 0, (flags & kSkipWorktree) != 0};
  }
  return files;
}

IndexedFiles read_git_index(const fs::path& worktree,
                            const std::function<bool(std::string_view path)>& is_wanted,
                            const fs::path& name) {
  constexpr std::size_t kMaxIndexBytes = 256'000'000;
  const fs::path own = git_folder_of(worktree);
  const bool is_sha256 = contains(read_git_file(own / read_git_file(own / "commondir") / "config"),
                                  "objectformat = sha256");
  try {
    return parse_git_index(read_small_file(own / name, kMaxIndexBytes).value_or(""),
                           is_sha256 ? 32 : 20, is_wanted);
  } catch (const std::system_error&) {
    return {};
  }
}

}  // namespace tenon
