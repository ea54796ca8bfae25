// The state of a path, as undo records it. Plain values.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tenon/os/workspace.hpp"

namespace tenon {

struct FileState {
  /// The letters are stored.
  enum class Kind : char {
    missing = '-',
    file = 'f',
    folder = 'd',
    link = 'l',
    fifo = 'p',
    unstored_file = 'F',    ///< Too large, or unreadable.
    unstored_folder = 'D',  ///< A repository, or a rebuildable folder.
  };

  static constexpr std::size_t kMaxFileBytes = 64'000'000;

  Kind kind = Kind::missing;
  unsigned mode = 0;
  std::string digest = {};  ///< A hash of the content or link target, or else a size and a time.

  // These are used for restoring. A difference in them alone is not a conflict.
  std::uint64_t inode = 0;
  std::uint64_t links = 0;
  unsigned owner = 0;
  unsigned group = 0;

  bool operator==(const FileState& other) const {
    return kind == other.kind && mode == other.mode && digest == other.digest;
  }
  /// Like ==, but a file with hard links, or a folder with no copy, must also have the same inode.
  bool is_same(const FileState& other) const {
    if (kind == Kind::unstored_folder) return *this == other && inode == other.inode;
    const bool linked = kind == Kind::file && (links > 1 || other.links > 1);
    return *this == other && (!linked || (inode == other.inode && links == other.links));
  }
  bool exists() const { return kind != Kind::missing; }
  bool is_unstored() const { return kind == Kind::unstored_file || kind == Kind::unstored_folder; }

  std::string to_text() const;
  static FileState from_text(std::string_view text);
};

/// How sure it is that a task made a change, from the most to the least. The numbers are stored.
enum class Origin {
  file_tool,
  command,        ///< It happened while a command ran, so it may be the user's.
  overlap_named,  ///< Another session's command ran too, but only this one's names the path.
  overlap,        ///< It may be either session's.
  overlap_other,  ///< Only the other session's command names the path.
};

/// What one task did to one path.
struct Change {
  InsidePath path;
  FileState before;
  FileState after;
  bool shared = false;  ///< The user changed it too, between two of the task's calls.
  Origin origin = Origin::command;
  std::string uncopied_folder = {};  ///< The folder around it that undo does not copy, or "".
  bool is_pending = false;  ///< The task was undone without this path, which can be tried again.
};

struct Observed {
  FileState state;
  std::string content = {};  ///< Of a file, or a link's target.
};

/// Reads what is at `path` now. A folder is reported as an ordinary one.
Observed observe(const Workspace& workspace, const InsidePath& path);

/// Also returns nothing if a link has replaced one of the path's folders.
std::optional<FileStatus> status_if_reachable(const Workspace& workspace, const InsidePath& path);

std::string content_digest(std::string_view content);

FileState unstored_state(const FileStatus& status);

}  // namespace tenon
