#pragma once

#include <functional>
#include <string>

#include "tenon/app/settings.hpp"

namespace tenon {

struct SettingSources {
  SettingLayer flags;
  Environment environment;
  std::string env_file = {};  ///< Read in place of `.env`, and trusted.
  bool trust = false;         ///< Trusts everything, for this run.

  /// Is told of settings that are not trusted yet, and says whether to trust them from now on. If
  /// not, they are left out. Empty where there is nobody to ask: they are then an error.
  std::function<bool(const std::string& description)> ask_trust = {};

  bool reads_files = true;    ///< If not, only the flags and the environment count.
  bool reads_servers = true;  ///< If not, there are no MCP servers, and `.mcp.json` needs no trust.
};

/// Strongest first: flags, environment, `.env` in the current folder, the workspace's
/// `.tenon/config.toml`, the user's `config.toml`. Throws Error.
Settings load_settings(const SettingSources& sources);

}  // namespace tenon
