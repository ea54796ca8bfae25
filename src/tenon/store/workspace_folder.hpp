// Each workspace has a folder in the state, named after its path. A marker file there records which
// folder on the disk that path was: its inode and its time of birth. These functions never throw,
// and are safe to use from several processes.
#pragma once

#include "tenon/os/files.hpp"

namespace tenon {

inline constexpr const char* kMarkerName = "workspace";

/// Makes `folder` the state of the workspace that is now at `root`. The state of another workspace
/// that was at that path is set aside, and the state of a renamed workspace is moved in.
void follow_workspace(const fs::path& folder, const fs::path& root);

/// Creates the folder with its marker, if it has none.
void mark_workspace_folder(const fs::path& folder, const fs::path& root);

struct WorkspaceLocation {
  enum class Status {
    present,
    gone,
    unknown,  ///< Its disk is not mounted, or its path was never recorded.
  };
  fs::path path;
  Status status;
};

/// Also finds a workspace that was renamed, or moved into a folder next to it.
WorkspaceLocation locate_workspace(const fs::path& folder);

/// Deletes a workspace's state.
void remove_workspace_folder(const fs::path& folder);

}  // namespace tenon
