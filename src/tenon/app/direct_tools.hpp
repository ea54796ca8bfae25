#pragma once

#include "tenon/app/frontend.hpp"
#include "tenon/core/registry.hpp"
#include "tenon/settings/configuration.hpp"

namespace tenon {

/// Runs tools with no model and no session. One thread at a time may use it.
class DirectTools {
 public:
  /// `only_wanted` names the one tool that will be called, if that is known, so that MCP servers
  /// are started only if needed. Throws Error or Interrupted.
  DirectTools(const Configuration& config, const Frontend& frontend, const std::stop_token& stop,
              const std::string& only_wanted = "");
  ~DirectTools();

  const Registry& registry() const;

  /// Undo treats each call as a task of its own.
  ToolResult call(const ToolCall& call, const std::stop_token& stop, bool is_for_model);
  /// Stops the jobs, with a warning for each.
  void end_jobs();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace tenon
