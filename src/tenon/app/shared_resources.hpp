#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>

namespace tenon {

class LocalModel;
class Workspace;

/// What the sessions of one process have in common. Each resource ends with its last user.
/// Thread-safe.
class SharedResources {
 public:
  /// The folder, with the one watch on its tree. Throws Error.
  std::shared_ptr<const Workspace> workspace(const std::filesystem::path& root);

  /// Calls `load` unless the model with that key is loaded. Only one model loads at a time. Throws
  /// Interrupted, or what `load` throws.
  std::shared_ptr<const LocalModel> local_model(
      const std::string& key, const std::function<std::shared_ptr<const LocalModel>()>& load,
      const std::stop_token& stop);

 private:
  std::mutex workspaces_mutex_;
  std::map<std::filesystem::path, std::weak_ptr<const Workspace>> workspaces_;
  std::mutex models_mutex_;
  std::map<std::string, std::weak_ptr<const LocalModel>> models_;
};

}  // namespace tenon
