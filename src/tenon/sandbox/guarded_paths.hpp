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

  /// Says whether a rule lifts the hiding of a path.
  using Revealed = std::function<bool(const std::string& path)>;

  /// `private_paths` are hidden too, where they are in the workspace: tenon's own settings and
  /// state.
  GuardedPaths(const Workspace& workspace, const std::vector<fs::path>& private_paths,
               Revealed revealed);

  bool is_hidden(const InsidePath& path) const;

  /// Like is_hidden, but opens no file whose name is unsuspicious: for listings.
  bool is_hidden_by_name(const InsidePath& path) const;

  /// These resolve a path that a model gave, and throw Refusal if it is guarded.
  InsidePath for_reading(std::string_view path) const;
  InsidePath for_writing(std::string_view path) const;

  struct Guard {
    Grant grant;
    bool is_git;
    std::uint64_t inode;  ///< A file that is replaced from outside sheds the mount that covered it.
    bool operator==(const Guard&) const = default;
  };

  /// Every guarded path that exists now. Throws ToolError past the limits, or Interrupted.
  std::vector<Guard> survey(const std::stop_token& stop);

 private:
  std::vector<InsidePath> targets_of(const InsidePath& path) const;
  bool is_behind(const InsidePath& path, std::initializer_list<const char*> root_names) const;
  std::string head_of(const InsidePath& path) const;
  bool is_cleared(const InsidePath& suspect) const;
  void add_guard(std::vector<Guard>& guards, const InsidePath& path, Access access,
                 bool is_git) const;
  void add_suspect(std::vector<Guard>& guards, const InsidePath& path) const;

  const Workspace& workspace_;
  std::vector<InsidePath> private_paths_;
  Revealed revealed_;
  SensitivePathIndex index_{workspace_};
};

/// The folders outside the workspace that hold its repository, if it is a linked worktree.
std::vector<fs::path> worktree_repository(const Workspace& workspace);

}  // namespace tenon
