#pragma once

#include <memory>
#include <mutex>

#include "tenon/tools/tool_environment.hpp"
#include "tenon/tools/user/user_tool.hpp"

namespace tenon {

/// A private copy of a folder of tools, made when one first runs. Thread-safe.
class ToolCopies {
 public:
  explicit ToolCopies(ToolFolder folder) : folder_(std::move(folder)) {}

  const ToolFolder& original() const { return folder_; }
  const fs::path& path();

 private:
  ToolFolder folder_;
  std::mutex copying_;
  std::optional<TemporaryFolder> copy_;
};

/// Runs the tool in a sandbox with just the effects that it declares. `environment` is the user's,
/// secrets included: the tool gets those that it names. Borrows the env.
Tool confined_tool(UserTool declared, std::shared_ptr<ToolCopies> copies, ToolEnvironment& env,
                   const Environment& environment);

}  // namespace tenon
