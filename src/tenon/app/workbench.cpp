#include "tenon/app/workbench.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "tenon/app/secret_variables.hpp"
#include "tenon/core/nearest.hpp"
#include "tenon/core/text.hpp"
#include "tenon/mcp/remote_tools.hpp"
#include "tenon/tools/builtin.hpp"
#include "tenon/tools/own/load_tools.hpp"
#include "tenon/tools/support/instruction_files.hpp"
#include "tenon/tools/support/nearby_files.hpp"
#include "tenon/tools/support/save_file.hpp"

namespace tenon {
namespace {

std::vector<Rule> parse_rules(const std::vector<std::string>& texts, const Workspace& workspace) {
  std::vector<Rule> rules;
  rules.reserve(texts.size());
  for (const std::string& text : texts) rules.emplace_back(text, workspace.root().native());
  return rules;
}

/// A change to these could grant trust or rights, or reveal other workspaces' work.
std::vector<fs::path> private_paths(const Settings& settings) {
  const Folders& folders = settings.folders;
  return {folders.config, folders.state, folders.cache, settings.env_file};
}

SandboxOptions sandbox_options(const Settings& settings, const fs::path& outputs,
                               const History& history) {
  SandboxOptions options{std::nullopt, settings.mode == Mode::read_only,
                         without_secrets(settings.environment)};
  for (const Tier tier : {Tier::bubblewrap, Tier::landlock, Tier::off}) {
    if (settings.sandbox == name_of(tier)) options.tier = tier;
  }
  options.closed = private_paths(settings);
  options.outputs = outputs;
  options.trial_note = settings.folders.cache / "bubblewrap";
  options.witness = [&history] { return history.witness(); };
  return options;
}

std::vector<mcp::ServerConfig> server_configs(const Settings& settings, const EventSink& warn) {
  std::vector<mcp::ServerConfig> configs;
  for (const auto& [name, entry] : settings.mcp_servers.items()) {
    if (member(entry, "disabled") == true) continue;
    try {
      configs.push_back(mcp::read_server_config(name, entry, settings.environment));
    } catch (const Error& error) {
      warn(warning(fmt::format("The MCP server {} is left out. {}", name, error.what())));
    }
  }
  return configs;
}

}  // namespace

Context context_without_model(const Settings& settings, EventSink emit, std::stop_token stop) {
  return {.stop = std::move(stop),
          .max_result_bytes =
              settings.context_window ? result_limit(*settings.context_window) : kMaxResultBytes,
          .emit = std::move(emit)};
}

Workbench::Workbench(const Settings& settings, const Frontend& frontend, std::vector<Tool> added)
    : added_(std::move(added)),
      workspace_(settings.workspace),
      allow_(parse_rules(settings.allow, workspace_)),
      deny_(parse_rules(settings.deny, workspace_)),
      outputs_(settings.folders.of_workspace(workspace_.root()) / "output"),
      history_(workspace_, settings.folders.of_workspace(workspace_.root()), settings.folders.state,
               frontend.emit),
      guarded_(workspace_, private_paths(settings),
               [this](const std::string& path) {
                 return std::ranges::any_of(allow_,
                                            [&](auto& rule) { return rule.names_file(path); });
               }),
      sandbox_(workspace_, guarded_, sandbox_options(settings, outputs_, history_)),
      toolbox_{workspace_,
               guarded_,
               sandbox_,
               SavedOutputs(outputs_),
               RewriteLog(settings.folders.state / "rewrites"),
               settings.encoding,
               settings.commands,
               settings.skill_folders,
               frontend.emit,
               [this](const std::string& name, const std::string& value) {
                 secrets_.add(value);
                 sandbox_.withhold(name);
               }},
      policy_({settings.mode, allow_, deny_, frontend.ask,
               [this](const std::string& path) {
                 return toolbox_.outputs.folder_of(path) != nullptr ? path
                                                                    : workspace_.resolve(path).text;
               },
               [this] { return sandbox_.tier() != Tier::off; },
               [this](const std::stop_token& stop) { return history_.covers_commands(stop); }}),
      secrets_(secrets_in(settings.environment)) {}

Dispatcher Workbench::dispatcher(SessionFile* file) {
  return {registry_, policy_, secrets_,
          [this, file](const ToolCall& call, const Action& action, Context& context) {
            workspace_.require_in_place();
            if (file != nullptr) file->intend(call, action);
            give_file_access(toolbox_, action, context);
            return mode() == Mode::read_only ? action.run(context)
                                             : history_.track(action, context);
          }};
}

bool Workbench::may_all_show(std::string_view path) const {
  return std::ranges::all_of(
      registry_.specs(), [&](const ToolSpec& tool) { return policy_.may_show(tool.name, path); });
}

std::string Workbench::overview() const {
  return files_overview(toolbox_, [this](std::string_view path) { return may_all_show(path); });
}

std::vector<std::string> Workbench::paths_from(const std::string& typed) const {
  return paths_starting_with(toolbox_, typed,
                             [this](std::string_view path) { return may_all_show(path); });
}

void Workbench::set_mode(Mode mode) {
  policy_.set_mode(mode);
  sandbox_.set_read_only(mode == Mode::read_only);
}

std::optional<History::Report> Workbench::travel(bool back, const std::stop_token& stop) {
  return back ? history_.undo(toolbox_.rewrites, stop) : history_.redo(toolbox_.rewrites, stop);
}

std::string Workbench::instructions(const Settings& settings) const {
  std::vector<fs::path> files = {"AGENTS.md"};
  if (settings.reads_files) files.insert(files.begin(), settings.folders.config / "AGENTS.md");
  std::string joined;
  for (const fs::path& file : files) {
    try {
      const std::string text = read_instructions(toolbox_, file).value_or("");
      if (is_blank(text)) continue;
      joined += fmt::format("From the {} AGENTS.md:\n{}\n\n",
                            file.is_absolute() ? "user's" : "workspace's", trim(text));
    } catch (const std::runtime_error& error) {
      toolbox_.warn(warning(fmt::format("{} is left out. {}", file.string(), error.what())));
    }
  }
  return joined;
}

void Workbench::recover() const {
  for (std::string& message : toolbox_.rewrites.recover())
    toolbox_.warn(warning(std::move(message)));
}

void Workbench::load_tools(const Settings& settings, const std::stop_token& stop,
                           const std::string& wanted) {
  registry_ = {};
  if (!settings.tool_warning.empty()) toolbox_.warn(warning(settings.tool_warning));
  add_builtin_tools(registry_, toolbox_);
  try {
    for (const Tool& tool : added_) registry_.add(tool);
  } catch (const std::invalid_argument& error) {
    throw Error(ErrorKind::config, error.what());
  }
  for (const ToolFolder& folder : settings.tool_folders) {
    add_own_tools(registry_, folder, toolbox_, settings.environment,
                  settings.folders.cache / "tools", stop);
  }
  const bool is_whole = registry_.find(wanted) == nullptr || settings.mcp_servers.empty();
  if (is_whole) {
    mcp::add_server_tools(registry_, server_configs(settings, toolbox_.warn),
                          {workspace_.root(), without_secrets(settings.environment)}, toolbox_.warn,
                          stop);
    warn_of_idle_rules();
  }
  choose_offered(settings.tools, is_whole);
}

void Workbench::choose_offered(const std::vector<std::string>& patterns, bool is_whole) {
  if (patterns.empty()) return;
  const std::vector<std::string> names = registry_.name_list();
  std::set<std::string> chosen;
  if (patterns.front().starts_with('-')) chosen.insert(names.begin(), names.end());
  for (const std::string& pattern : patterns) {
    const bool removes = pattern.starts_with('-');
    bool has_matched = pattern == "none" || !is_whole;
    for (const std::string& name : names) {
      if (::fnmatch(pattern.substr(removes ? 1 : 0).c_str(), name.c_str(), 0) != 0) continue;
      has_matched = true;
      removes ? void(chosen.erase(name)) : void(chosen.insert(name));
    }
    if (!has_matched) {
      toolbox_.warn(warning(fmt::format("\"{}\" in `tools` names no tool.{}", pattern,
                                        did_you_mean(pattern, names))));
    }
  }
  registry_.keep_only([&](const std::string& name) { return chosen.contains(name); });
}

void Workbench::warn_of_idle_rules() const {
  for (const auto* rules : {&allow_, &deny_}) {
    for (const Rule& rule : *rules) {
      const auto is_named = [&](const ToolSpec& spec) { return rule.is_for(spec.name); };
      if (rule.is_for_needs() || std::ranges::any_of(registry_.specs(), is_named)) continue;
      toolbox_.warn(
          warning(fmt::format("The rule \"{}\" names no tool, so it has no effect. There are {}.",
                              rule.text(), registry_.names())));
    }
  }
}

}  // namespace tenon
