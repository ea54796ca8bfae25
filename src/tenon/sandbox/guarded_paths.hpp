#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "tenon/sandbox/mount_plan.hpp"
#include "tenon/sandbox/sensitive_path_index.hpp"

namespace tenon {

/// The parts of the workspace that are read-only (`.git`, `.tenon`, `.mcp.json`) or hidden (`.env`
/// files, private keys), for file tools and commands alike. Borrows the workspace. Const members
/// are thread-safe.
class GuardedPaths {
 public:
  static constexpr std::size_t kMaxGuards = 300;  ///< Each takes a descriptor and a mount.

  /// Returns true if a rule makes a hidden path visible.
  using Revealed = std::function<bool(const std::string& path)>;

  /// `private_paths` are tenon's settings and state. They are hidden if they are in the workspace.
  GuardedPaths(const Workspace& workspace, const std::vector<fs::path>& private_paths,
               Revealed revealed);

  bool is_hidden(const InsidePath& path) const;

  /// A faster is_hidden for listings. It opens only files whose names suggest a secret.
  bool is_hidden_by_name(const InsidePath& path) const;

  /// These resolve a path that a model gave, and throw Refusal if it is guarded.
  InsidePath for_reading(std::string_view path) const;
  InsidePath for_writing(std::string_view path) const;

  struct Guard {
    Grant grant;
    bool is_git;
    std::uint64_t inode;  ///< A file that is replaced from outside loses the mount over it.
    bool operator==(const Guard&) const = default;
  };

  /// Returns every guarded path that exists. Throws ToolError above the limits, or Interrupted.
  std::vector<Guard> current_guards(const std::stop_token& stop);

 private:
  std::vector<InsidePath> targets_of(const InsidePath& path) const;
  bool is_within_target_of(const InsidePath& path,
                           std::initializer_list<const char*> root_names) const;
  std::string head_of(const InsidePath& path) const;
  bool needs_no_guard(const InsidePath& candidate) const;
  void add_guard(std::vector<Guard>& guards, const InsidePath& path, Access access,
                 bool is_git) const;
  void add_guards_for(std::vector<Guard>& guards, const InsidePath& path) const;

  const Workspace& workspace_;
  std::vector<InsidePath> private_paths_;
  Revealed revealed_;
  SensitivePathIndex index_{workspace_};
};

/// The folders outside the workspace that hold its repository, if it is a linked worktree.
std::vector<fs::path> worktree_repository(const Workspace& workspace);

}  // namespace tenon
