#include "tenon/app/workbench.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/app/secret_variables.hpp"
#include "tenon/sandbox/supervisor.hpp"
#include "tenon/tools/builtin.hpp"
#include "tenon/tools/support/nearby_files.hpp"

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
  options.witness = [&history] { return history.witness(); };
  return options;
}

}  // namespace

std::optional<int> supervise_if_asked(std::span<char*> argv) {
  return is_supervisor_call(argv) ? std::optional(supervisor_main(argv)) : std::nullopt;
}

Workbench::Workbench(const Settings& settings, const Frontend& frontend)
    : workspace_(settings.workspace),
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
               settings.commands},
      policy_({settings.mode, allow_, deny_, frontend.ask,
               [this](const std::string& path) {
                 return toolbox_.outputs.folder_of(path) != nullptr ? path
                                                                    : workspace_.resolve(path).text;
               },
               [this] { return sandbox_.tier() != Tier::off; },
               [this](const std::stop_token& stop) { return history_.covers_commands(stop); }}),
      secrets_(secrets_in(settings.environment)),
      read_only_(settings.mode == Mode::read_only) {
  add_builtin_tools(registry_, toolbox_);
}

Dispatcher Workbench::dispatcher(SessionFile* file) {
  return {registry_, policy_, secrets_,
          [this, file](const ToolCall& call, const Action& action, Context& context) {
            if (file != nullptr) file->intend(call, action);
            return read_only_ ? action.run(context) : history_.track(action, context);
          }};
}

std::string Workbench::overview() const {
  return files_overview(toolbox_, [this](std::string_view path) {
    return std::ranges::all_of(
        registry_.specs(), [&](const ToolSpec& tool) { return policy_.may_show(tool.name, path); });
  });
}

void Workbench::start(const EventSink& emit) const {
  for (std::string& message : toolbox_.rewrites.recover()) emit(warning(std::move(message)));
  for (const auto* rules : {&allow_, &deny_}) {
    for (const Rule& rule : *rules) {
      const auto is_named = [&](const ToolSpec& spec) { return rule.is_for(spec.name); };
      if (rule.is_for_needs() || std::ranges::any_of(registry_.specs(), is_named)) continue;
      emit(warning(fmt::format("The rule \"{}\" names no tool, so it has no effect. There are {}.",
                               rule.text(), registry_.names())));
    }
  }
}

}  // namespace tenon
