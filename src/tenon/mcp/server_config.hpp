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
};

/// Reads an entry of `mcpServers`, and expands each `${NAME}`. Throws Error.
ServerConfig read_server_config(const std::string& name, const Json& entry,
                                const Environment& environment);

}  // namespace tenon::mcp
