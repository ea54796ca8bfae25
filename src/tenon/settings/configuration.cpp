#include "tenon/settings/configuration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/mcp/launch_plan.hpp"
#include "tenon/mcp/server_file.hpp"
#include "tenon/os/encoding.hpp"
#include "tenon/os/git_repository.hpp"
#include "tenon/os/workspace.hpp"
#include "tenon/settings/config_file.hpp"
#include "tenon/settings/dotenv.hpp"
#include "tenon/settings/secret_variables.hpp"
#include "tenon/settings/trust.hpp"
#include "tenon/settings/trust_descriptions.hpp"
#include "tenon/settings/unused_keys.hpp"
#include "tenon/settings/user_presets.hpp"

namespace tenon {
namespace {

void add_saved_key(Configuration& config) {
  try {
    config.saved_key = read_saved_key(config.folders);
    if (config.saved_key) config.redactor->add(config.saved_key->key);
  } catch (const Error& error) {
    config.saved_key_problem = error.what();
  }
}

SettingLayer variable_layer(const Environment& variables, const std::string& place) {
  SettingLayer layer;
  for (const SettingSpec& spec : setting_table()) {
    const std::string value = spec.variable.empty() ? "" : value_of(variables, spec.variable);
    if (!is_blank(value))
      layer[std::string(spec.key)] = {{value}, place + std::string(spec.variable)};
  }
  return layer;
}

ToolFolder tools_among(const TrustSubject& settings_folder) {
  constexpr std::string_view kStart = "tools/";
  ToolFolder tools{settings_folder.path / "tools"};
  for (const auto& [name, content] : settings_folder.files) {
    if (name.starts_with(kStart)) tools.files[name.substr(kStart.size())] = content;
  }
  return tools;
}

/// For each name, the entry of the first layer that has one.
Json merged_servers(const SettingReader& all) {
  Json merged = Json::object();
  for (const std::string& text : all.all()) {
    const Json servers = parse_json(text);
    for (const auto& [name, entry] : servers.items()) {
      if (!merged.contains(name)) merged[name] = entry;
    }
  }
  return merged;
}

class ConfigurationLoader {
 public:
  explicit ConfigurationLoader(const ConfigurationSources& sources)
      : sources_(sources), folders_(Folders::of(sources.environment)) {}

  Configuration load(bool with_servers) const {
    const fs::path env_file = fs::absolute(sources_.env_file.empty() ? sources_.folder / ".env"
                                                                     : fs::path(sources_.env_file));
    const fs::path user_file = folders_.config / "config.toml";
    const SettingLayer user =
        parse_config(decode_marked(read_small_file(user_file).value_or("")), user_file);
    const std::vector<std::string> keys = own_key_variables(user);
    if (const std::vector<std::string> names = untrusted_keys(env_file, keys); !names.empty()) {
      Configuration config = load_with({}, env_file, user, with_servers);
      const bool uses_model = sources_.keys != ConfigurationSources::Keys::none;
      if (std::ranges::none_of(names,
                               [&](auto& name) { return would_use(name, config, uses_model); }))
        return config;
    }
    return load_with(read_dotenv(env_file, keys), env_file, user, with_servers);
  }

  Configuration load_with(const Environment& dotenv, const fs::path& env_file,
                          const SettingLayer& user, bool with_servers) const {
    Environment environment = sources_.environment;
    for (const auto& [name, value] : dotenv) {
      if (value_of(environment, name).empty()) environment[name] = value;
    }
    std::vector<SettingLayer> layers = {sources_.flags, variable_layer(sources_.environment, ""),
                                        variable_layer(dotenv, env_file.string() + ": "), user};

    // The workspace must be known before its own layers can be read.
    const std::string named =
        sources_.folder.empty() ? SettingReader(layers, "workspace", environment).path() : "";
    const fs::path workspace = Workspace(named.empty() ? current_folder() : fs::path(named)).root();
    const TrustSubject folder = trusted_folder(workspace / ".tenon");
    std::string no_servers;
    layers.insert(
        layers.end() - 1,
        {read_workspace_config(folder),
         with_servers ? read_servers(workspace / ".mcp.json", no_servers) : SettingLayer()});

    Configuration config = merge(layers, environment);
    config.settings.workspace = workspace;
    config.is_workspace_named = !named.empty();
    if (fs::path& schema = config.settings.output_schema;
        !schema.empty() && !sources_.flags.contains("output_schema"))
      schema = workspace / schema;
    if (!sources_.env_file.empty()) config.env_file = env_file;
    add_saved_key(config);
    config.extensions = read_extensions(folder, config);
    if (!no_servers.empty()) config.extensions.warnings.push_back(no_servers);
    if (with_servers)
      config.extensions.mcp_servers = merged_servers({layers, kServersKey, environment});
    add_keys_for_tools(env_file, config);
    for (const auto& [name, entry] : config.extensions.mcp_servers.items())
      trust_code(name, entry, config);
    return config;
  }

  /// A trusted `.env` may name the workspace, and any `.env` has keys to mask. A problem with it is
  /// never an error.
  Configuration load_location() const {
    const fs::path user_file = folders_.config / "config.toml";
    const fs::path env_file =
        real_path(".") / (sources_.env_file.empty() ? ".env" : sources_.env_file);
    Environment dotenv;
    SettingLayer named;
    try {
      const std::string text = decode_marked(read_or_empty(env_file));
      dotenv = parse_dotenv(text, env_file, sources_.environment, key_names_in(text));
    } catch (const std::runtime_error&) {
    }
    try {
      const SettingLayer all = variable_layer(read_dotenv(env_file, {}), env_file.string() + ": ");
      if (all.contains("workspace")) named["workspace"] = all.at("workspace");
    } catch (const std::runtime_error&) {
    }
    Configuration config =
        merge({sources_.flags, variable_layer(sources_.environment, ""), named,
               parse_config(decode_marked(read_small_file(user_file).value_or("")), user_file)},
              sources_.environment);
    config.settings.workspace = Workspace(config.settings.workspace).root();
    add_secrets_in(dotenv, *config.redactor);
    if (variable_layer(dotenv, "").contains("workspace") && !config.origins.contains("workspace"))
      config.caution = fmt::format(
          "{} names a workspace, but it is not trusted as it is now. The workspace is {}. Use -C "
          "for another.",
          env_file.string(), config.settings.workspace.string());
    return config;
  }

  Configuration load_without_files() const {
    Configuration config =
        merge({sources_.flags, variable_layer(sources_.environment, "")}, sources_.environment);
    config.settings.workspace = Workspace(config.settings.workspace).root();
    return config;
  }

 private:
  fs::path current_folder() const { return sources_.folder.empty() ? "." : sources_.folder; }

  Configuration merge(const std::vector<SettingLayer>& layers,
                      const Environment& environment) const {
    Configuration config{
        read_settings(layers, environment), {}, environment, folders_, {}, {}, sources_.redactor};
    for (const SettingLayer& layer : layers) config.origins.insert(layer.begin(), layer.end());
    return config;
  }

  UserSetup read_setup(const TrustSubject& workspace_folder, const Configuration& config) const {
    const fs::path& root = config.settings.workspace;
    SetupFolders folders = setup_folders(config.environment, folders_.config);
    folders.trusts_workspace = !workspace_folder.files.empty();
    const auto repository = config.is_workspace_named || path_exists(root / ".git")
                                ? std::nullopt
                                : find_repository(root, real_path(folders.home));
    const auto is_trusted_import = [this](const TrustSubject& subject, const std::string& text) {
      return sources_.asks_about_imports
                 ? is_trusted_as(subject, text)
                 : sources_.trust || TrustStore(folders_.state).trusts(subject);
    };
    return read_setup_files(
        {root, repository ? repository->top : root, folders, workspace_folder, is_trusted_import});
  }

  Extensions read_extensions(const TrustSubject& workspace_folder,
                             const Configuration& config) const {
    Extensions extensions;
    extensions.tool_folders = {tools_among(workspace_folder)};
    extensions.setup = read_setup(workspace_folder, config);
    const SetupFolders& users = extensions.setup.folders;
    extensions.instruction_files = {folders_.config / "AGENTS.md"};
    if (!users.claude.empty()) extensions.instruction_files.push_back(users.claude / "CLAUDE.md");
    if (!users.codex.empty()) extensions.instruction_files.push_back(users.codex / "AGENTS.md");
    try {
      TrustSubject folder = TrustSubject::read_folder(folders_.config / "tools");
      extensions.tool_folders.push_back({folder.path, std::move(folder.files)});
    } catch (const std::runtime_error& error) {
      extensions.warnings.push_back(fmt::format("Your own tools are left out. {}", error.what()));
    }
    return extensions;
  }

  /// Disables the server if the user declines.
  void trust_code(const std::string& name, Json& entry, Configuration& config) const {
    TrustSubject code{config.settings.workspace / ("MCP server " + name)};
    try {
      const mcp::ServerConfig server =
          mcp::read_server_config(name, entry, config.environment, config.settings.workspace);
      if (mcp::is_disabled(entry) || server.command.empty()) return;
      code.files = mcp::plan_launch(server, launch_context(config)).code;
    } catch (const Error&) {  // It is reported when the server would start.
    }
    if (code.files.empty()) return;
    std::vector<std::string> paths;
    for (const auto& [path, digest] : code.files) {
      if (!digest.ends_with("missing")) paths.push_back(path);
    }
    const std::string description = fmt::format(
        "The MCP server {}, which is not confined, may load these files from the workspace:\n  "
        "{}\n",
        name, first_few(paths, 20));
    if (paths.empty() || is_trusted_as(code, description)) {
      config.extensions.trusted_code[name] = std::move(code.files);
    } else {
      entry["disabled"] = true;
    }
  }

  void add_keys_for_tools(const fs::path& env_file, Configuration& config) const {
    std::vector<std::string> names = key_names_in(to_text(config.extensions.mcp_servers));
    for (const ToolFolder& folder : config.extensions.tool_folders) {
      for (const auto& [name, content] : folder.files)
        std::ranges::move(key_names_in(content), std::back_inserter(names));
    }
    std::erase_if(names,
                  [&](const std::string& name) { return config.environment.contains(name); });
    if (names.empty()) return;
    const std::vector<std::string> present =
        own_variables_in(decode_marked(read_or_empty(env_file)), names);
    if (std::ranges::find_first_of(names, present) != names.end())
      config.environment.merge(read_dotenv(env_file, names));
  }

  /// The variables of a `.env` that is not trusted, if they may all turn out to be unused.
  std::vector<std::string> untrusted_keys(const fs::path& path,
                                          const std::vector<std::string>& more_keys) const {
    if (sources_.trust || !sources_.env_file.empty() ||
        sources_.keys == ConfigurationSources::Keys::all)
      return {};
    const std::string bytes = read_or_empty(path);
    const std::vector<std::string> names = own_variables_in(decode_marked(bytes), more_keys);
    const bool names_workspace = std::ranges::count(names, find_setting("workspace")->variable) > 0;
    return names.empty() || names_workspace ||
                   TrustStore(folders_.state).trusts({path, {{"", bytes}}})
               ? std::vector<std::string>()
               : names;
  }

  Environment read_dotenv(const fs::path& path, const std::vector<std::string>& more_keys) const {
    const bool named = !sources_.env_file.empty();
    // Another user's .env in a shared folder is not meant for us.
    if (!named && !is_readable(path)) return {};
    const std::optional<std::string> bytes = read_small_file(path);
    if (named && !bytes)
      throw Error(ErrorKind::config, "--env-file: there is no file " + path.string());
    if (!named && is_skipped({path, {{"", bytes.value_or("")}}})) return {};
    const std::string text = decode_marked(bytes.value_or(""));
    Environment variables = parse_dotenv(text, path, sources_.environment, more_keys);
    if (named || variables.empty()) return variables;
    const bool trusted = is_trusted({path, {{"", *bytes}}}, describe_variables(variables, text));
    return trusted ? variables : Environment();
  }

  /// Has no files unless it is trusted.
  TrustSubject trusted_folder(const fs::path& folder) const {
    TrustSubject subject = TrustSubject::read_folder(folder);
    if (!subject.files.empty() && !is_trusted(subject, describe_files(subject)))
      subject.files.clear();
    return subject;
  }

  SettingLayer read_servers(const fs::path& path, std::string& warning) const {
    const std::optional<std::string> bytes = read_small_file(path);
    if (!bytes || is_skipped({path, {{"", *bytes}}})) return {};
    try {
      const auto [servers, why_empty] = mcp::parse_server_file(decode_marked(*bytes));
      if (!why_empty.empty())
        warning = fmt::format("{} gives no MCP server: {}.", path.string(), why_empty);
      if (servers.empty() || !is_trusted({path, {{"", *bytes}}}, describe_servers(servers)))
        return {};
      return {{kServersKey, {{to_text(servers)}, path}}};
    } catch (const JsonError& error) {
      throw config_error("{} can't be read: {}.", path.string(), error.what());
    }
  }

  static SettingLayer read_workspace_config(const TrustSubject& folder) {
    const auto file = folder.files.find("config.toml");
    if (file == folder.files.end()) return {};
    SettingLayer layer = parse_config(decode_marked(file->second), folder.path / "config.toml");
    if (layer.contains("workspace")) {
      throw Error(ErrorKind::config,
                  layer["workspace"].origin + ": a workspace can't move itself. Use -C.");
    }
    if (layer.contains("max_state_mb"))
      throw config_error(
          "{}: this limit applies to all workspaces, so it belongs in your own settings.",
          layer["max_state_mb"].origin);
    return layer;
  }

  bool is_trusted(const TrustSubject& subject, const std::string& details) const {
    return is_trusted_as(
        subject, fmt::format("{} holds settings for tenon:\n{}", subject.path.string(), details));
  }

  bool is_skipped(const TrustSubject& subject) const {
    return sources_.skips_untrusted && !TrustStore(folders_.state).trusts(subject);
  }

  bool is_trusted_as(const TrustSubject& subject, const std::string& description) const {
    const TrustStore store(folders_.state);
    if (sources_.trust || store.trusts(subject)) return true;
    if (sources_.skips_untrusted || declined_.contains(subject.path)) return false;
    if (!sources_.ask_trust) {
      throw Error(ErrorKind::config,
                  description +
                      "They are not trusted, or have changed since they were. If you trust them, "
                      "run `tenon trust`, or pass --trust or --env-file FILE for one run. To go on "
                      "without them, pass --no-trust.");
    }
    if (!sources_.ask_trust(description)) {
      declined_.insert(subject.path);
      return false;
    }
    store.remember(subject);
    return true;
  }

  const ConfigurationSources& sources_;
  Folders folders_;
  mutable std::set<fs::path> declined_;
};

}  // namespace

Configuration load_configuration(const ConfigurationSources& sources, Load scope) {
  try {
    ConfigurationSources used = sources;
    if (scope == Load::location) used.ask_trust = {};
    const ConfigurationLoader loader(used);
    Configuration config;
    if (scope == Load::no_files) config = loader.load_without_files();
    if (scope == Load::location) config = loader.load_location();
    if (scope > Load::location) config = loader.load(scope == Load::everything);
    add_secrets_in(config.environment, *config.redactor);
    config.redactor->add_for_messages(url_password(config.settings.model.base_url));
    return config;
  } catch (const std::system_error& error) {
    throw Error(ErrorKind::config, error.what());
  }
}

mcp::LaunchContext launch_context(const Configuration& config) {
  return {config.settings.workspace, without_secrets(config.environment),
          config.folders.cache / "mcp"};
}

}  // namespace tenon
