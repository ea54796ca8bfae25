#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "tenon/os/fd.hpp"

namespace tenon {

/// A path from the workspace's root with no link, `.` or `..` in it; the root itself is ".".
struct InsidePath {
  std::string text;

  InsidePath parent() const;
  std::string name() const;
  bool is_within(const InsidePath& folder) const;
  InsidePath operator/(std::string_view child) const;
};

/// The folder that file tools can't leave. `resolve` works out where a path leads, and the other
/// members have the kernel open it beneath the root without following any link. So a link that is
/// swapped in between the two fails, instead of leading somewhere else. Thread-safe.
class Workspace {
 public:
  /// Throws Error if `root` is not a folder.
  explicit Workspace(const std::filesystem::path& root);

  /// Absolute, with no link in it.
  const std::filesystem::path& root() const { return root_; }

  /// Throws ToolError if the root is no longer at its path.
  void require_in_place() const;

  enum class LastLink { follow, keep };

  /// `path` need not exist. Throws Refusal if it leads outside.
  InsidePath resolve(std::string_view path, LastLink last = LastLink::follow) const;

  /// `flags` are those of open(2). Throws std::system_error, or Refusal if a link has appeared.
  Fd open(const InsidePath& path, int flags) const;

  /// The same, but none if the path is missing, or no folder where one is wanted.
  Fd open_if_there(const InsidePath& path, int flags) const;

  /// Opens a regular file. Throws ToolError for anything else, without opening it.
  Fd open_file(const InsidePath& path, int flags) const;

  /// Of a link itself, not its target. Nothing if the path is missing.
  std::optional<struct stat> status(const InsidePath& path) const;

  /// Makes the folder and its missing parents, and opens it.
  Fd make_folders(const InsidePath& path) const;

 private:
  std::filesystem::path root_;
  Fd root_fd_;
};

/// "file", "folder", "link", "FIFO", "socket" or "device".
std::string_view kind_of(const struct stat& status);

}  // namespace tenon
