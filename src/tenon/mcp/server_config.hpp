#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "tenon/core/json.hpp"
#include "tenon/os/environment.hpp"

namespace tenon::mcp {

/// How to reach one server: by `command` or by `url`. A plain value.
struct ServerConfig {
  std::string name;
  std::vector<std::string> command = {};
  Environment variables = {};  ///< Added to the environment, which has no secrets.
  std::string folder = {};     ///< Relative to the workspace's root.
  std::string url = {};
  std::vector<std::string> headers = {};
  std::chrono::seconds startup_timeout{30};
  std::chrono::seconds call_timeout{120};
  std::map<std::string, std::string> trusted_code = {};  ///< As in LaunchPlan::code.
  bool uses_sse = false;                                 ///< The older transport over HTTP.
};

/// Whether it has a command or a URL, under any of the names in use.
bool is_server_entry(const Json& entry);
bool is_disabled(const Json& entry);

/// Reads an entry of `mcpServers`, and expands each `${NAME}` and the variables of editors. Throws
/// Error.
ServerConfig read_server_config(const std::string& name, const Json& entry,
                                const Environment& environment,
                                const std::filesystem::path& workspace);

}  // namespace tenon::mcp
