// The settings of one run, checked and typed. Plain values.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tenon/app/setting_table.hpp"
#include "tenon/os/environment.hpp"
#include "tenon/os/files.hpp"
#include "tenon/policy/mode_policy.hpp"
#include "tenon/providers/presets.hpp"
#include "tenon/tools/user/user_tool.hpp"

namespace tenon {

/// tenon's own folders, by the XDG conventions. They may not exist yet.
struct Folders {
  fs::path config;
  fs::path state;
  fs::path cache;

  static Folders of(const Environment& environment);

  /// For the state that belongs to one workspace.
  fs::path of_workspace(const fs::path& root) const;

  fs::path sessions(const fs::path& root) const { return of_workspace(root) / "sessions"; }
  fs::path model_store() const { return cache / "ollama"; }
};

/// An empty string is a setting that is not set.
struct Settings {
  fs::path workspace = ".";
  std::string provider;
  std::string base_url;
  std::string model;
  std::string api;
  std::string calls;
  std::string sandbox = "auto";
  std::string encoding;
  Mode mode = Mode::ask;
  std::vector<std::string> allow;
  std::vector<std::string> deny;
  std::vector<std::string> commands;
  std::vector<std::string> tools;
  std::vector<ToolFolder> tool_folders;  ///< The workspace's, if it is trusted, then the user's.
  std::string tool_warning;
  std::vector<fs::path> skill_folders;
  Json mcp_servers = Json::object();
  bool reads_files = true;
  int max_steps = 200;
  std::optional<std::int64_t> context_window;
  std::optional<std::int64_t> max_output_tokens;
  std::string reasoning_effort;
  std::vector<std::string> headers;
  std::vector<Json> extra_bodies;
  std::optional<int> max_tries;
  std::optional<std::chrono::seconds> stall_timeout;
  std::vector<Preset> known_presets = presets();  ///< The user's own first.
  bool one_step = false;  ///< A guided model answers after one call. Only the demo sets it.
  bool trace = false;
  bool json = false;

  Environment environment;  ///< The process's, and tenon's own variables from a trusted `.env`.
  fs::path env_file;        ///< The one that --env-file named.
  Folders folders;
  SettingLayer given;  ///< The strongest value of each that is set, with its origin.
};

/// The workspace that `layers` name, which can be known before the workspace's own layer is.
fs::path named_workspace(const std::vector<SettingLayer>& layers, const Environment& environment);

/// `layers` run from the strongest to the weakest. The rules of all of them count; for any other
/// setting, the strongest. Throws Error, naming where a bad value came from.
Settings merge_settings(const std::vector<SettingLayer>& layers, Environment environment);

}  // namespace tenon
