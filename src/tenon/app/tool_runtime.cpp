#include "tenon/app/tool_runtime.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/app/secret_variables.hpp"
#include "tenon/app/tool_choice.hpp"
#include "tenon/core/text.hpp"
#include "tenon/mcp/remote_tools.hpp"
#include "tenon/tools/builtin.hpp"
#include "tenon/tools/support/file_access.hpp"
#include "tenon/tools/support/instruction_files.hpp"
#include "tenon/tools/support/nearby_files.hpp"
#include "tenon/tools/user/load_tools.hpp"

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
                               const UndoManager& history) {
  SandboxOptions options{std::nullopt, settings.mode == Mode::read_only,
                         without_secrets(settings.environment)};
  for (const Tier tier : {Tier::bubblewrap, Tier::landlock, Tier::off}) {
    if (settings.sandbox == name_of(tier)) options.tier = tier;
  }
  options.closed = private_paths(settings);
  options.outputs = outputs;
  options.probe_cache = settings.folders.cache / "bubblewrap";
  options.liveness_fd = [&history] { return history.liveness_fd(); };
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

bool uses_sandbox(const Action& action) {
  return std::ranges::any_of(action.effects, [](const Effect& effect) {
    return effect.kind == Effect::Kind::command || effect.kind == Effect::Kind::program;
  });
}

}  // namespace

Context context_without_model(const Settings& settings, EventSink emit, std::stop_token stop) {
  return {.stop = std::move(stop),
          .max_result_bytes =
              settings.context_window ? result_limit(*settings.context_window) : kMaxResultBytes,
          .emit = std::move(emit)};
}

ToolRuntime::ToolRuntime(const Settings& settings, const Frontend& frontend,
                         std::vector<Tool> added)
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
      env_{workspace_,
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
                 return env_.outputs.folder_of(path) != nullptr ? path
                                                                : workspace_.resolve(path).text;
               },
               [this] { return sandbox_.tier() != Tier::off; },
               [this](const std::stop_token& stop) { return history_.covers_commands(stop); }}),
      secrets_(secrets_in(settings.environment)) {}

Dispatcher ToolRuntime::dispatcher(SessionFile* file) {
  return {registry_, policy_, secrets_,
          [this, file](const ToolCall& call, const Action& action, Context& context) {
            workspace_.require_in_place();
            if (uses_sandbox(action)) warn_of_weak_sandbox();
            if (file != nullptr) file->intend(call, action);
            give_file_access(env_, action, context);
            for (const Effect& effect : action.effects) {
              if (effect.kind == Effect::Kind::need && warned_needs_.insert(effect.target).second)
                env_.warn(warning(
                    "Undo does not cover what is done through needs:" + effect.target + "."));
            }
            if (mode() == Mode::read_only || !history_.begin_action(action.effects, context.stop))
              return action.run(context);
            const auto end = [&](UndoManager* undo) { undo->end_action(context.stop); };
            const std::unique_ptr<UndoManager, decltype(end)> tracking(&history_, end);
            return action.run(context);
          }};
}

void ToolRuntime::warn_of_weak_sandbox() {
  std::call_once(sandbox_check_, [this] {
    if (const std::string gaps = sandbox_.shortfall(); !gaps.empty()) env_.warn(warning(gaps));
  });
}

bool ToolRuntime::may_all_show(std::string_view path) const {
  return std::ranges::all_of(
      registry_.specs(), [&](const ToolSpec& tool) { return policy_.may_show(tool.name, path); });
}

std::string ToolRuntime::overview() const {
  return files_overview(env_, [this](std::string_view path) { return may_all_show(path); });
}

std::vector<std::string> ToolRuntime::paths_from(const std::string& typed) const {
  return paths_starting_with(env_, typed,
                             [this](std::string_view path) { return may_all_show(path); });
}

void ToolRuntime::set_mode(Mode mode) {
  policy_.set_mode(mode);
  sandbox_.set_read_only(mode == Mode::read_only);
}

std::optional<UndoManager::Report> ToolRuntime::travel(bool back, const std::stop_token& stop) {
  return back ? history_.undo(env_.rewrites, stop) : history_.redo(env_.rewrites, stop);
}

std::string ToolRuntime::instructions(const Settings& settings) const {
  return read_agents_files(env_, settings.reads_files ? settings.folders.config : "");
}

void ToolRuntime::recover() const {
  for (std::string& message : env_.rewrites.recover()) env_.warn(warning(std::move(message)));
}

void ToolRuntime::load_tools(const Settings& settings, const std::stop_token& stop,
                             const std::string& wanted) {
  Registry loaded;  // The old tools stay until the new ones are all there, and chosen.
  if (!settings.tool_warning.empty()) env_.warn(warning(settings.tool_warning));
  add_builtin_tools(loaded, env_);
  try {
    for (const Tool& tool : added_) loaded.add(tool);
  } catch (const std::invalid_argument& error) {
    throw Error(ErrorKind::config, error.what());
  }
  for (const ToolFolder& folder : settings.tool_folders) {
    add_user_tools(loaded, folder, env_, settings.environment, settings.folders.cache / "tools",
                   stop);
  }
  const bool is_whole = loaded.find(wanted) == nullptr || settings.mcp_servers.empty();
  if (is_whole) {
    const fs::path& root = workspace_.root();
    mcp::add_server_tools(
        loaded, server_configs(settings, env_.warn),
        {root, without_workspace_programs(without_secrets(settings.environment), root)}, env_.warn,
        stop);
    for (const auto* rules : {&allow_, &deny_}) warn_of_idle_rules(loaded, *rules, env_.warn);
  }
  keep_chosen_tools(
      loaded, settings.tools, is_whole ? env_.warn : [](const Event&) {});
  secrets_.add(secrets_in(settings.environment));
  registry_ = std::move(loaded);
}

ToolResult ToolRuntime::call_alone(const ToolCall& call, const Context& context) {
  const UndoManager::Task undoable(history_, {"", "", call.name + " " + call.arguments},
                                   context.stop);
  return dispatcher().dispatch(call, context);
}

void ToolRuntime::forget_session() {
  policy_.forget_answers();
  SeenFiles none;
  env_.seen.swap(none);
}

}  // namespace tenon
