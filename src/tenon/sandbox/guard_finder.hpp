#pragma once

#include "tenon/sandbox/guarded_paths.hpp"
#include "tenon/sandbox/sensitive_path_index.hpp"

namespace tenon {

/// Lists the guards that a sandbox needs for the workspace as it is now. Borrows the guarded paths.
/// Not thread-safe.
class GuardFinder {
 public:
  static constexpr std::size_t kMaxGuards = 300;  ///< Each takes a descriptor and a mount.

  /// Whether a command was running at that time, in nanoseconds since 1970.
  using CommandTimes = std::function<bool(std::int64_t time)>;

  GuardFinder(const GuardedPaths& paths, CommandTimes was_in_command)
      : paths_(paths), was_in_command_(std::move(was_in_command)) {}

  /// Above the limit, what commands have made is left unguarded, so that they can't block later
  /// commands. Throws ToolError if there are still too many, or Interrupted.
  std::vector<Guard> in_workspace(const std::stop_token& stop);

  /// For tenon's own folders and the home folder. `other_folders` are writable too.
  std::vector<Guard> of_user(const std::vector<fs::path>& other_folders = {}) const;

 private:
  void update_index(const std::stop_token& stop);
  bool needs_no_guard(const InsidePath& candidate) const;
  bool was_made_by_command(const InsidePath& path) const;
  void add_guards_for(std::vector<Guard>& guards, const InsidePath& path) const;
  void add_repository(std::vector<Guard>& guards, const fs::path& worktree) const;
  void add_secret(std::vector<Guard>& guards, const InsidePath& path) const;

  const GuardedPaths& paths_;
  const Workspace& workspace_ = paths_.workspace();
  CommandTimes was_in_command_;
  SensitivePathIndex index_{workspace_};
};

}  // namespace tenon
