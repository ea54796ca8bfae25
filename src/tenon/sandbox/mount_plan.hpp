// Describes which paths a sandboxed process may access. Plain values.
#pragma once

#include <vector>

#include "tenon/os/environment.hpp"
#include "tenon/os/files.hpp"

namespace tenon {

enum class Access { none, read, write };

/// Applies to everything beneath the path, unless a grant for a longer path overrides it.
struct Grant {
  fs::path path;  ///< Absolute, with no link in it.
  Access access;
  bool operator==(const Grant&) const = default;
};

struct MountPlan {
  std::vector<Grant> grants;    ///< If a path has several, the last wins.
  std::vector<fs::path> links;  ///< Links outside the grants that lead to them, such as /bin.

  /// Grants the target of `path`, if it exists.
  void add(const fs::path& path, Access access);

  /// Returns parents before their children, and omits redundant grants.
  std::vector<Grant> effective_grants() const;
};

bool is_beneath(const fs::path& path, const fs::path& folder);

/// Grants the system's programs and libraries, and the toolchains on PATH. Files in `workspace`
/// never add a grant, because commands can change them.
MountPlan program_mounts(const Environment& environment, const fs::path& workspace);

/// Adds the system's settings, without its secrets.
void add_system_settings(MountPlan& mounts);

/// Removes the workspace's folders from PATH, for programs that tenon itself runs.
Environment without_workspace_programs(Environment environment, const fs::path& workspace);

}  // namespace tenon
