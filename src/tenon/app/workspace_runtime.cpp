#include "tenon/app/workspace_runtime.hpp"

#include <algorithm>

#include "tenon/core/redact_events.hpp"
#include "tenon/settings/secret_variables.hpp"

namespace tenon {
namespace {

std::vector<Rule> parse_rules(const std::vector<std::string>& texts, const Workspace& workspace) {
  std::vector<Rule> rules;
  rules.reserve(texts.size());
  for (const std::string& text : texts) rules.emplace_back(text, workspace.root().native());
  return rules;
}

/// A change to these could grant trust or rights, and reading them could show other workspaces.
std::vector<fs::path> private_paths(const Configuration& config) {
  const Folders& folders = config.folders;
  return {folders.config, folders.state, folders.cache, config.env_file};
}

fs::path outputs_folder(const Configuration& config) {
  return config.folders.of_workspace(config.settings.workspace) / "output";
}

SandboxOptions sandbox_options(const Configuration& config, const UndoManager& undo) {
  SandboxOptions options{std::nullopt, config.settings.mode == Mode::read_only,
                         without_secrets(config.environment)};
  for (const Tier tier : {Tier::bubblewrap, Tier::landlock, Tier::off}) {
    if (config.settings.sandbox == name_of(tier)) options.tier = tier;
  }
  options.closed = private_paths(config);
  options.outputs = outputs_folder(config);
  options.probe_cache = config.folders.cache / "bubblewrap";
  options.liveness_fd = [&undo] { return undo.liveness_fd(); };
  return options;
}

}  // namespace

WorkspaceRuntime::WorkspaceRuntime(const Configuration& config, const Frontend& unmasked)
    : redactor(config.redactor),
      frontend{redacting(redactor, unmasked.emit), redacting(redactor, unmasked.ask),
               unmasked.confirm, unmasked.interjection},
      files(config.settings.workspace),
      allow(parse_rules(config.settings.allow, files)),
      deny(parse_rules(config.settings.deny, files)),
      rewrites(config.folders.state / "rewrites"),
      outputs(outputs_folder(config)),
      undo_manager(files, rewrites, config.folders.of_workspace(files.root()), config.folders.state,
                   frontend.emit),
      guarded(files, private_paths(config),
              [this](const std::string& path) {
                return std::ranges::any_of(allow,
                                           [&](auto& rule) { return rule.names_file(path); });
              }),
      sandbox(files, guarded, sandbox_options(config, undo_manager)) {
  for (std::string& message : rewrites.recover()) frontend.emit(warning(std::move(message)));
}

}  // namespace tenon
