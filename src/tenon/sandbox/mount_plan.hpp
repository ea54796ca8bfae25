// What a confined process may reach. Plain values.
#pragma once

#include <vector>

#include "tenon/os/environment.hpp"
#include "tenon/os/files.hpp"

namespace tenon {

enum class Access { none, read, write };

/// Covers all that is beneath the path, except where a grant for a longer path says otherwise.
struct Grant {
  fs::path path;  ///< Absolute, with no link in it.
  Access access;
  bool operator==(const Grant&) const = default;
};

struct MountPlan {
  std::vector<Grant> grants;    ///< For one path, the last counts.
  std::vector<fs::path> links;  ///< Outside the grants, but on the way to them, such as /bin.

  /// Grants what `path` leads to, if that exists.
  void add(const fs::path& path, Access access);

  /// Parents before their children, and none that changes nothing.
  std::vector<Grant> effective_grants() const;
};

bool is_beneath(const fs::path& path, const fs::path& folder);

/// The system's programs and libraries, and the toolchains on PATH. Nothing in `workspace` widens
/// it, since commands can change that.
MountPlan programs_view(const Environment& environment, const fs::path& workspace);

/// Adds the system's settings, without its secrets.
void add_system_settings(MountPlan& view);

/// `environment` with no folder of the workspace on its PATH: for programs that tenon itself runs.
Environment without_workspace_programs(Environment environment, const fs::path& workspace);

}  // namespace tenon
