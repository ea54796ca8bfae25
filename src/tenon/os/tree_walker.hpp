#pragma once

#include <system_error>
#include <vector>

#include "tenon/os/tree_watch.hpp"

namespace tenon {

struct FolderEntry {
  std::string name;
  FileKind kind;
  std::optional<FileStatus> status = {};  ///< Set if it was read together with the folder.
};

/// Visits the entries beneath a folder in the byte order of their paths, and adds each folder to a
/// watch before listing it. It follows no links and keeps only one folder open. Borrows its
/// arguments. Not thread-safe.
class TreeWalker {
 public:
  using Entry = FolderEntry;
  enum class Step { next, enter_folder, skip_folder };

  /// `watch` may be null.
  TreeWalker(const Workspace& workspace, TreeWatch::Cursor* watch, const std::stop_token& stop)
      : workspace_(workspace), watch_(watch), stop_(stop) {}
  virtual ~TreeWalker() = default;

  /// Enters or skips `folder`, as `step` says. Throws Interrupted.
  void walk(const InsidePath& folder, Step step = Step::enter_folder);

 protected:
  /// Returns the entries to visit, sorted by name, if they are known without opening the folder.
  /// It must then add the folder to the watch itself.
  virtual std::optional<std::vector<Entry>> known_entries(const InsidePath& /*folder*/) {
    return std::nullopt;
  }
  /// Returns the entries to visit, in any order. By default these are all of them.
  virtual std::vector<Entry> list(const InsidePath& path, const Fd& folder);
  virtual Step visit(const InsidePath& folder, const Entry& entry) = 0;
  /// Called in place of a folder's entries. `error` is set if the folder could not be listed.
  virtual void on_skipped(const InsidePath& folder, std::error_code error) = 0;
  virtual bool is_finished() const = 0;
  virtual bool needs_watch(const InsidePath& /*folder*/) const { return true; }

  /// Returns nothing if the entry no longer exists.
  std::optional<FileStatus> status_of_entry(const InsidePath& folder, const Entry& entry);

 private:
  const Fd& open(const InsidePath& folder);
  std::vector<Entry> sorted_entries(const InsidePath& folder);

  const Workspace& workspace_;
  TreeWatch::Cursor* watch_;
  const std::stop_token& stop_;
  std::string open_path_;
  Fd open_folder_;
};

}  // namespace tenon
