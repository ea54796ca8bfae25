#pragma once

#include "tenon/app/check_files.hpp"
#include "tenon/app/workspace_runtime.hpp"
#include "tenon/core/check_progress.hpp"
#include "tenon/core/interceptor.hpp"

namespace tenon {

/// Keeps a task from changing its check. A file tool is refused, and what a command changes is put
/// back from undo's copies, so it works in every sandbox. Borrows its arguments. Members throw
/// Error or Interrupted. Not thread-safe.
class CheckGuard {
 public:
  struct FolderChange {
    UndoFolder& folder;
    fs::path path;  ///< Absolute.
    Change change;
  };

  CheckGuard(WorkspaceRuntime& workspace, CheckProgress& progress);

  /// As an Interceptor. It must come before undo's.
  AfterCall intercept(const Call& call);

  /// What the current attempt has changed.
  std::vector<FolderChange> changes();

  /// Puts the check's files back as they were, or throws Error. Returns `changes()`.
  std::vector<FolderChange> before_check(const std::stop_token& stop);

  // These note the files that the user may have changed while the check ran. They throw Error if
  // one of them is a part of the check.
  void after_check(const std::vector<FolderChange>& before);
  void after_killed_check(const std::stop_token& stop);

 private:
  std::string name_of(const fs::path& path) const;
  bool is_protected(const Workspace& tree, const InsidePath& path, bool existed) const;
  bool may_be_built_again(UndoFolder& folder, const Change& change) const;
  bool must_revert(UndoFolder& folder, const Change& change) const;
  void refuse_if_protected(const std::string& target, const Context& context);
  /// Returns the names of the files that were put back.
  std::vector<std::string> revert(const std::stop_token& stop);
  void keep_if_users(const FolderChange& changed, bool was_written_by_model);
  void require_unchanged(const Workspace& tree, const InsidePath& path, bool existed,
                         std::string_view when) const;

  WorkspaceRuntime& workspace_;
  CheckProgress& progress_;
  CheckFiles files_;
  std::map<fs::path, FileState> built_by_check_;
  bool had_background_work_ = false;
};

}  // namespace tenon
