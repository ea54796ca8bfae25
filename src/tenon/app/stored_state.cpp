#include "tenon/app/stored_state.hpp"

#include "tenon/providers/local/saved_states.hpp"
#include "tenon/providers/local/store.hpp"
#include "tenon/store/state_usage.hpp"

namespace tenon {
namespace {

void remove_temporary_folders(const fs::path& chosen) {
  TemporaryFolder::remove_abandoned("/tmp");
  if (chosen.is_absolute() && chosen != "/tmp") TemporaryFolder::remove_abandoned(chosen);
}

}  // namespace

std::vector<StoredWorkspace> stored_workspaces(const Configuration& config,
                                               const std::stop_token& stop) {
  constexpr std::array kStatuses = {"present", "gone", "unknown"};
  std::vector<StoredWorkspace> all;
  for (const WorkspaceUsage& usage : state_usage(config.folders.state, stop))
    all.push_back({usage.location.path,
                   kStatuses.at(static_cast<std::size_t>(usage.location.status)), usage.sessions,
                   usage.bytes, usage.last_used});
  return all;
}

std::size_t collect_garbage(const Configuration& config, const std::stop_token& stop) {
  remove_temporary_folders(value_of(config.environment, "TMPDIR"));
  SavedStates::enforce_limits(ModelStore(config.folders.model_store()).states());
  return free_state(config.folders.state, config.settings.max_state_bytes, {}, stop);
}

StateSweeper::StateSweeper(const Configuration& config)
    : state_(config.folders.state),
      temporary_(value_of(config.environment, "TMPDIR")),
      model_states_(ModelStore(config.folders.model_store()).states()),
      max_bytes_(config.settings.max_state_bytes) {}

StateSweeper::~StateSweeper() {
  remove_temporary_folders(temporary_);
  SavedStates::enforce_limits(model_states_);
  sweep_state(state_, max_bytes_);
}

}  // namespace tenon
