#pragma once

#include <stop_token>
#include <string_view>

#include "tenon/core/tool.hpp"

namespace tenon {

/// Decides whether an action may run. `authorise` is called on the agent's thread, and may block to
/// ask someone; `may_show` may be called on several threads at once.
class Policy {
 public:
  virtual ~Policy() = default;

  /// Returns if the action may run, and throws Refusal if not.
  virtual void authorise(std::string_view tool, const Action& action,
                         const std::stop_token& stop) = 0;

  /// For a tool that walks a folder: whether it may show a path that it comes across, given from
  /// the workspace's root.
  virtual bool may_show(std::string_view /*tool*/, std::string_view /*path*/) const { return true; }
};

}  // namespace tenon
