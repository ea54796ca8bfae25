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
  CheckGuard(WorkspaceRuntime& workspace, CheckProgress& progress);

  /// As an Interceptor. It must come before undo's.
  AfterCall intercept(const Call& call);

  /// Calls `run` while the check's files are as they were. Throws Error if they can't be put back,
  /// or if they change in a way that may or may not be the user's work.
  void around_check(const std::function<void()>& run, const std::stop_token& stop);

  /// The absolute paths that the current attempt has changed.
  std::vector<fs::path> changed_paths();

 private:
  std::string name_of(const fs::path& path) const;
  bool is_protected(const Workspace& tree, const InsidePath& path, bool existed) const;
  bool must_revert(UndoFolder& folder, const Change& change) const;
  void refuse_if_protected(const std::string& target, const Context& context);
  /// Returns the names of the files that were put back.
  std::vector<std::string> revert(const std::stop_token& stop);
  std::map<fs::path, FileState> current_states();
  void require_unchanged(const Workspace& tree, const InsidePath& path,
                         std::string_view when) const;

  WorkspaceRuntime& workspace_;
  CheckProgress& progress_;
  CheckFiles files_;
  bool had_background_work_ = false;
};

}  // namespace tenon
