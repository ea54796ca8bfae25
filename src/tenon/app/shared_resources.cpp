#include "tenon/app/shared_resources.hpp"

#include "tenon/core/error.hpp"
#include "tenon/os/workspace.hpp"

namespace tenon {

std::shared_ptr<const Workspace> SharedResources::workspace(const std::filesystem::path& root) {
  const std::lock_guard lock(workspaces_mutex_);
  std::shared_ptr<const Workspace> open = workspaces_[root].lock();
  try {
    if (open) open->require_in_place();
  } catch (const ToolError&) {  // Another folder has that path now.
    open.reset();
  }
  if (!open) workspaces_[root] = open = std::make_shared<Workspace>(root);
  return open;
}

std::shared_ptr<const LocalModel> SharedResources::local_model(
    const std::string& key, const std::function<std::shared_ptr<const LocalModel>()>& load,
    const std::stop_token& stop) {
  std::unique_lock lock(models_mutex_, std::defer_lock);
  while (!lock.try_lock()) sleep_for(std::chrono::milliseconds(50), stop);
  std::shared_ptr<const LocalModel> loaded = models_[key].lock();
  if (!loaded) models_[key] = loaded = load();
  return loaded;
}

}  // namespace tenon
