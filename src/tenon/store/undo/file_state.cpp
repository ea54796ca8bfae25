#include "tenon/store/undo/file_state.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <charconv>

#include "tenon/core/error.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

FileState state_of(FileState::Kind kind, const FileStatus& status, std::string digest = "-") {
  return {kind,         status.mode,  std::move(digest), status.inode,
          status.links, status.owner, status.group};
}

Observed with_content(FileState::Kind kind, const FileStatus& status, std::string content) {
  return {state_of(kind, status, content_digest(content)), std::move(content)};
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

FileState unstored_state(const FileStatus& status) {
  if (status.is_folder()) return state_of(FileState::Kind::unstored_folder, status);
  return state_of(
      FileState::Kind::unstored_file, status,
      fmt::format("{}:{}.{}", status.size, status.modified.tv_sec, status.modified.tv_nsec));
}

std::optional<FileStatus> status_if_reachable(const Workspace& workspace, const InsidePath& path) {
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
  if (status->is_folder()) return {state_of(Kind::folder, *status)};
  if (status->kind == FileKind::fifo) return {state_of(Kind::fifo, *status)};
  try {
    if (status->kind == FileKind::link)
      return with_content(Kind::link, *status, workspace.read_link(path));
    if (status->size <= FileState::kMaxFileBytes) {
      std::string content =
          read_up_to(workspace.open_file(path).get(), FileState::kMaxFileBytes + 1, path.text);
      if (content.size() <= FileState::kMaxFileBytes)
        return with_content(Kind::file, *status, std::move(content));
    }
  } catch (const std::runtime_error&) {  // It is unreadable or a socket, or it has just changed.
  }
  return {unstored_state(*status)};
}

}  // namespace tenon
