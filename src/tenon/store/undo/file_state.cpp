#include "tenon/store/undo/file_state.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <xxhash.h>

#include <charconv>
#include <climits>

#include "tenon/core/error.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

FileState state_of(FileState::Kind kind, const struct stat& status, std::string digest = "-") {
  return {kind,          status.st_mode & ALLPERMS, std::move(digest),
          status.st_ino, status.st_nlink,           status.st_uid,
          status.st_gid};
}

Observed with_content(FileState::Kind kind, const struct stat& status, std::string content) {
  return {state_of(kind, status, content_digest(content)), std::move(content)};
}

std::string link_target_of(const Workspace& workspace, const InsidePath& path) {
  std::string target(PATH_MAX, '\0');
  const ssize_t size = ::readlinkat(workspace.open(path, O_PATH | O_NOFOLLOW).get(), "",
                                    target.data(), target.size());
  if (size < 0) throw_errno(path.text);
  target.resize(static_cast<std::size_t>(size));
  return target;
}

}  // namespace

std::string content_digest(std::string_view content) {
  const XXH128_hash_t hash = XXH3_128bits(content.data(), content.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string FileState::to_text() const {
  if (!exists()) return "-";
  return fmt::format("{} {} {} {} {} {} {}", digest, static_cast<char>(kind), mode, inode, links,
                     owner, group);
}

FileState FileState::from_text(std::string_view text) {
  constexpr std::size_t kWords = 7;
  const std::vector<std::string_view> words = split(text, ' ');
  if (words.size() < kWords || words[1].empty()) return {};
  FileState state{static_cast<Kind>(words[1].front()), 0, std::string(words[0])};
  const auto read = [](std::string_view word, auto& number) {
    std::from_chars(word.begin(), word.end(), number);
  };
  read(words[2], state.mode);
  read(words[3], state.inode);
  read(words[4], state.links);
  read(words[5], state.owner);
  read(words[6], state.group);
  return state;
}

FileState unstored_state(const struct stat& status) {
  if (S_ISDIR(status.st_mode)) return state_of(FileState::Kind::unstored_folder, status);
  return state_of(
      FileState::Kind::unstored_file, status,
      fmt::format("{}:{}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec));
}

std::optional<struct stat> status_if_reachable(const Workspace& workspace, const InsidePath& path) {
  try {
    return workspace.status(path);
  } catch (const Refusal&) {
    return std::nullopt;
  }
}

Observed observe(const Workspace& workspace, const InsidePath& path) {
  using Kind = FileState::Kind;
  const auto status = status_if_reachable(workspace, path);
  if (!status) return {};
  if (S_ISDIR(status->st_mode)) return {state_of(Kind::folder, *status)};
  if (S_ISFIFO(status->st_mode)) return {state_of(Kind::fifo, *status)};
  try {
    if (S_ISLNK(status->st_mode))
      return with_content(Kind::link, *status, link_target_of(workspace, path));
    if (static_cast<std::size_t>(status->st_size) <= FileState::kMaxFileBytes) {
      std::string content = read_up_to(workspace.open_file(path, O_RDONLY).get(),
                                       FileState::kMaxFileBytes + 1, path.text);
      if (content.size() <= FileState::kMaxFileBytes)
        return with_content(Kind::file, *status, std::move(content));
    }
  } catch (const std::runtime_error&) {  // Unreadable, a socket, or changed as we looked.
  }
  return {unstored_state(*status)};
}

}  // namespace tenon
