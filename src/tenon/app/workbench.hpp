#pragma once

#include <functional>
#include <string>

#include "tenon/app/settings.hpp"
#include "tenon/core/dispatch.hpp"
#include "tenon/core/event.hpp"
#include "tenon/tools/toolbox.hpp"

namespace tenon {

/// How an agent reaches a person. `ask` and `confirm` are empty where there is none.
struct Frontend {
  EventSink emit;
  Asker ask = {};
  std::function<bool(const std::string& question)> confirm = {};
};

/// Owns all that runs calls, with no model: the workspace, the tools and the policy.
/// Not thread-safe.
class Workbench {
 public:
  /// Throws Error.
  Workbench(const Settings& settings, const Frontend& frontend);
  Workbench(const Workbench&) = delete;
  Workbench& operator=(const Workbench&) = delete;

  const Workspace& workspace() const { return workspace_; }
  const Registry& registry() const { return registry_; }

  /// Borrows from this.
  Dispatcher dispatcher(std::optional<std::int64_t> window_tokens);

  /// Warns of rules that name no tool, as a misspelt one would deny nothing.
  void check_rules(const Settings& settings, const EventSink& emit) const;

 private:
  Workspace workspace_;
  Toolbox toolbox_;
  Registry registry_;
  ModePolicy policy_;
  Secrets secrets_;
};

}  // namespace tenon
