// What tenon stores for all workspaces together.
#pragma once

#include <stop_token>

#include "tenon/settings/configuration.hpp"

namespace tenon {

struct StoredWorkspace {
  std::string path;    ///< "" if it is unknown.
  std::string status;  ///< "present", "gone" or "unknown".
  std::size_t sessions;
  std::size_t bytes;
  std::int64_t last_used;  ///< In seconds since 1970.
};

/// The least recently used first. Throws Interrupted.
std::vector<StoredWorkspace> stored_workspaces(const Configuration& config,
                                               const std::stop_token& stop);

/// Frees the state of workspaces that are gone, and applies the limit on the total. Returns the
/// bytes freed. Throws Interrupted.
std::size_t collect_garbage(const Configuration& config, const std::stop_token& stop);

/// Sweeps when it is destroyed, so that a start costs nothing.
class StateSweeper {
 public:
  explicit StateSweeper(const Configuration& config);
  StateSweeper(const StateSweeper&) = delete;
  StateSweeper& operator=(const StateSweeper&) = delete;
  ~StateSweeper();

 private:
  fs::path state_;
  fs::path temporary_;
  fs::path model_states_;
  std::size_t max_bytes_;
};

}  // namespace tenon
