// Measures the state folder, and frees what is no longer needed. It never touches a workspace whose
// state is in use. Safe to use from several processes.
#pragma once

#include <stop_token>

#include "tenon/store/workspace_folder.hpp"

namespace tenon {

struct WorkspaceUsage {
  fs::path folder;
  WorkspaceLocation location;
  std::size_t sessions = 0;
  std::size_t bytes = 0;
  std::size_t session_bytes = 0;
  std::size_t replaced_bytes = 0;  ///< Moved here by undo, for `tenon recover`.
  std::int64_t last_used = 0;      ///< In seconds since 1970.
};

/// The least recently used first. Throws Interrupted.
std::vector<WorkspaceUsage> state_usage(const fs::path& state, const std::stop_token& stop);

/// Deletes the state of workspaces that have been gone for `grace`, and what undo has
/// kept for too long. Then, while the total is above `max_bytes`, it deletes from the least
/// recently used: the other workspaces that are gone, then undo history, then sessions. What `tenon
/// recover` can bring back stays. Returns the bytes freed. Throws Interrupted.
std::size_t free_state(const fs::path& state, std::size_t max_bytes, std::chrono::seconds grace,
                       const std::stop_token& stop);

/// Runs `free_state` if no process has in the last hour. It never throws.
void sweep_state(const fs::path& state, std::size_t max_bytes) noexcept;

}  // namespace tenon
