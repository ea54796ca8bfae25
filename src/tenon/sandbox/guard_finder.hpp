#pragma once

#include "tenon/sandbox/denied_paths.hpp"
#include "tenon/sandbox/guarded_paths.hpp"
#include "tenon/sandbox/sensitive_path_index.hpp"

namespace tenon {

/// Lists the guards that a sandbox needs for the workspace as it is now. Borrows the guarded paths.
/// Not thread-safe.
class GuardFinder {
 public:
  static constexpr std::size_t kMaxGuards = 2000;   ///< Each takes a mount.
  static constexpr std::size_t kMaxReadOnly = 300;  ///< Each of these takes a descriptor too.

  explicit GuardFinder(const GuardedPaths& paths) : paths_(paths) {}
  GuardFinder(const GuardFinder&) = delete;
  GuardFinder& operator=(const GuardFinder&) = delete;

  /// Above the limit, what commands have made is left unguarded, so that they can't block later
  /// commands. Throws ToolError if there are still too many, or Interrupted.
  std::vector<Guard> in_workspace(const std::stop_token& stop);

  /// For tenon's own folders and the home folder. `other_folders` are writable too.
  std::vector<Guard> of_user(const std::vector<fs::path>& other_folders = {}) const;

  /// Where the workspace is not searched for secrets: masks the values in those at its top.
  void mask_top_level() const;

 private:
  bool was_in_command(std::int64_t time) const;
  bool is_denied(const InsidePath& path) const;
  void add_candidates(std::vector<Guard>& guards, bool skips_files_made_by_commands,
                      const std::stop_token& stop);
  void update_index(const std::stop_token& stop);
  bool needs_no_guard(const InsidePath& candidate) const;
  bool was_made_by_command(const InsidePath& path) const;
  void add_guards_for(std::vector<Guard>& guards, const InsidePath& path) const;
  void add_repository(std::vector<Guard>& guards, const fs::path& worktree) const;
  void add_secret(std::vector<Guard>& guards, const InsidePath& path) const;

  const GuardedPaths& paths_;
  const Workspace& workspace_ = paths_.workspace();
  DeniedPaths denied_;
  SensitivePathIndex index_{workspace_, [this](const InsidePath& path) { return is_denied(path); }};
};

}  // namespace tenon
