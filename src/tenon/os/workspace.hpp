#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "tenon/os/fd.hpp"

namespace tenon {

class TreeWatch;

/// A path from the workspace's root with no link, `.` or `..` in it; the root itself is ".".
struct InsidePath {
  std::string text;

  InsidePath parent() const;
  std::string name() const;
  bool is_within(const InsidePath& folder) const;
  /// Whether `paths` has this path or one above it. The root does not count.
  bool is_within_any(const std::set<std::string>& paths) const;
  InsidePath operator/(std::string_view child) const;
};

/// The folder that file tools can't leave. `resolve` computes where a path leads. The other members
/// ask the kernel to open the result beneath the root without following links. If a link is swapped
/// in between the two steps, the call fails instead of leading elsewhere. Thread-safe.
class Workspace {
 public:
  /// Throws Error if `root` is not a folder.
  explicit Workspace(const std::filesystem::path& root);
  ~Workspace();

  /// Absolute, with no link in it.
  const std::filesystem::path& root() const { return root_; }

  /// Throws ToolError if the root is no longer at its path.
  void require_in_place() const;

  /// Adds permission bits to the root, if it lacks them. Ignores errors.
  void add_root_rights(unsigned rights) const noexcept;

  enum class LastLink { follow, keep };

  /// `path` need not exist. Throws Refusal if it leads outside.
  InsidePath resolve(std::string_view path, LastLink last = LastLink::follow) const;

  // The members below throw std::system_error, or Refusal if the path now contains a link.

  /// For os/ and sandbox/. `flags` are those of open(2).
  Fd open(const InsidePath& path, int flags) const;

  /// Opens a regular file for reading, or with `flags`. Throws ToolError for any other kind of
  /// entry, without opening it.
  Fd open_file(const InsidePath& path, int flags = 0) const;

  /// These return a descriptor that identifies the entry, but can't be read or written.
  Fd open_handle(const InsidePath& path) const;
  Fd open_folder(const InsidePath& path) const;

  /// For `read_folder`. Fails unless the user may both list the folder and use its entries.
  Fd open_to_list(const InsidePath& folder) const;

  void list(const InsidePath& folder, const EntryVisitor& visit) const;
  std::string read_link(const InsidePath& path) const;

  /// Does not follow a final link. Returns nothing if the path is missing.
  std::optional<FileStatus> status(const InsidePath& path) const;

  /// Creates the folder and its missing parents, and opens it.
  Fd make_folders(const InsidePath& path) const;

  /// The watch that all users of this workspace share.
  TreeWatch& watch() const { return *watch_; }

 private:
  std::filesystem::path root_;
  Fd root_fd_;
  std::unique_ptr<TreeWatch> watch_;
};

/// "file", "folder", "link", "FIFO", "socket" or "device".
std::string_view kind_of(const FileStatus& status);

}  // namespace tenon
