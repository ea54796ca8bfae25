// A server runs outside the sandbox, and a model can write to the workspace. So a server may load
// code from the workspace only if its entry names that code, and the user has trusted its content.
//
// - An entry names code by a path in its command, arguments or variables, or by its `cwd`. The
//   plan then lists the files that the server may load, for the caller to check.
// - Otherwise, a launcher such as `python -m`, `npx` or `uvx` would still search its working
//   folder. The plan turns that search off, or starts the launcher in a folder in the cache.
#pragma once

#include "tenon/mcp/server_config.hpp"
#include "tenon/mcp/workspace_code.hpp"

namespace tenon::mcp {

/// Where servers run, and with what environment. A plain value.
struct LaunchContext {
  fs::path workspace;
  Environment environment;  ///< It has no secrets.
  fs::path cache;           ///< A folder that no command can write to.
};

struct LaunchPlan {
  std::vector<std::string> argv;
  Environment environment;
  fs::path folder;
  WorkspaceCode::Digests code = {};
  std::string advice = {};  ///< For the user, if the server fails to start.
};

/// For a server with a `command`. It only reads. Throws Error.
LaunchPlan plan_launch(const ServerConfig& config, const LaunchContext& context);

/// Creates what the plan needs in the cache. Throws std::system_error.
void prepare_launch(const LaunchPlan& plan, const LaunchContext& context);

}  // namespace tenon::mcp
