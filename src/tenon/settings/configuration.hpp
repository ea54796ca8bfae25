// Everything that tenon reads at its start: the settings, and the files that come with them.

#pragma once

#include <functional>

#include "tenon/core/redactor.hpp"
#include "tenon/core/tool_folder.hpp"
#include "tenon/settings/folders.hpp"
#include "tenon/settings/saved_key.hpp"
#include "tenon/settings/setting_table.hpp"
#include "tenon/settings/setup_files.hpp"

namespace tenon {

/// What the user and the workspace add to tenon.
struct Extensions {
  std::vector<ToolFolder> tool_folders;  ///< The workspace's, if it is trusted, then the user's.
  UserSetup setup;
  std::vector<fs::path> instruction_files;  ///< The user's own. The first that exists is used.
  Json mcp_servers = Json::object();
  /// By server: the digests of the workspace's code that it may load, as the user trusted them.
  std::map<std::string, std::map<std::string, std::string>> trusted_code;
  std::vector<std::string> warnings;  ///< Why some are left out.
};

struct Configuration {
  Settings settings;
  Extensions extensions;
  Environment environment;  ///< The process's, and tenon's own variables from a trusted `.env`.
  Folders folders;
  fs::path env_file;     ///< The one that --env-file named.
  SettingLayer origins;  ///< For diagnostics: each value that is set, and where it came from.
  std::shared_ptr<Redactor> redactor;  ///< The one in ConfigurationSources.
  std::string caution = {};            ///< What the user should know about the choice of workspace.
  /// False if it is just the current folder, which may lie in a larger repository.
  bool is_workspace_named = true;
  std::optional<SavedKey> saved_key = {};
  std::string saved_key_problem = {};  ///< Why it can't be read. That matters only if it is needed.
  fs::path helper = {};                ///< As in AssistantOptions.
  bool installs_engines = true;
};

struct ConfigurationSources {
  SettingLayer flags;
  Environment environment;
  std::string env_file = {};  ///< Is read in place of `.env`, and is trusted.
  bool trust = false;         ///< Trusts everything, for this run.
  /// Is told of settings that are not trusted yet, and says whether to trust them from now on. If
  /// not, they are left out. Empty where there is nobody to ask: they are then an error.
  std::function<bool(const std::string& description)> ask_trust = {};
  /// Every secret that is found is added to it.
  std::shared_ptr<Redactor> redactor = std::make_shared<Redactor>();
  bool skips_untrusted = false;  ///< Leaves them out, without a question or an error.
  /// Which keys for a model's service count, when `.env` is not trusted. If none of its variables
  /// counts, it is left out without a question.
  enum class Keys { none, used, all } keys = Keys::used;
  /// Whether `ask_trust` is told of other agents' files too. Otherwise those are just left out.
  bool asks_about_imports = false;
  /// If set, it counts as the current folder, and is the workspace whatever the settings say.
  fs::path folder = {};
};

/// How much is read. A file that is not read needs no trust.
enum class Load {
  no_files,
  location,  ///< Enough to find the workspace and its state. Nothing in the workspace can make it
             ///< fail.
  without_mcp_servers,
  everything,
};

/// By priority: flags, environment, `.env` in the current folder, the workspace's
/// `.tenon/config.toml`, the user's `config.toml`. Throws Error.
Configuration load_configuration(const ConfigurationSources& sources, Load scope);

namespace mcp {
struct LaunchContext;
}
mcp::LaunchContext launch_context(const Configuration& config);

}  // namespace tenon
