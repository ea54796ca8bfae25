#include "tenon/app/workspace_runtime.hpp"

#include <algorithm>

#include "tenon/core/redact_events.hpp"
#include "tenon/settings/secret_variables.hpp"
#include "tenon/store/workspace_folder.hpp"

namespace tenon {
namespace {

std::vector<Rule> parse_rules(const std::vector<std::string>& texts, const Workspace& workspace) {
  std::vector<Rule> rules;
  rules.reserve(texts.size());
  for (const std::string& text : texts) rules.emplace_back(text, workspace.root().native());
  return rules;
}

/// A change to these could grant trust or rights, and reading them could show other workspaces. The
/// default ones count too, because the next run may not have the XDG variables.
std::vector<fs::path> own_folders(const Configuration& config) {
  std::vector<fs::path> folders = config.folders.all();
  const std::string home = value_of(config.environment, "HOME");
  for (const fs::path& usual :
       home.starts_with('/') ? Folders::of({{"HOME", home}}).all() : folders) {
    if (std::ranges::count(folders, usual) == 0) folders.push_back(usual);
  }
  return folders;
}

GuardOptions guard_options(const Configuration& config, const std::vector<Rule>& allow) {
  for (const fs::path& folder : config.folders.all()) {
    std::error_code unwritable;  // Then a tripwire guards its name, in place of a mount.
    if (passes_through(folder, config.settings.workspace)) make_private_folders(folder, unwritable);
  }
  return {
      own_folders(config), config.env_file, config.environment, [&allow](const std::string& path) {
        return std::ranges::any_of(allow, [&](const Rule& rule) { return rule.names_file(path); });
      }};
}

SandboxOptions sandbox_options(const Configuration& config, UndoManager& undo) {
  SandboxOptions options{std::nullopt, config.settings.mode == Mode::read_only,
                         without_secrets(config.environment)};
  for (const Tier tier : {Tier::bubblewrap, Tier::landlock, Tier::off}) {
    if (config.settings.sandbox == name_of(tier)) options.tier = tier;
  }

  options.outputs = undo.folder() / "output";
  options.probe_cache = config.folders.cache / "bubblewrap";
  options.liveness_fd = [&undo] { return undo.liveness_fd(); };
  options.was_in_command = [&undo](std::int64_t time) { return undo.was_in_command(time); };
  return options;
}

}  // namespace

fs::path workspace_folder(const Configuration& config) {
  fs::path folder = config.folders.of_workspace(config.settings.workspace);
  follow_workspace(folder, config.settings.workspace);
  return folder;
}

WorkspaceHistory::WorkspaceHistory(const Configuration& config, const Frontend& unmasked)
    : redactor(config.redactor),
      frontend{redacting(redactor, unmasked.emit), redacting(redactor, unmasked.ask),
               unmasked.confirm, unmasked.interjection},
      files(config.settings.workspace),
      rewrites(config.folders.state / "rewrites"),
      undo_manager(files, workspace_folder(config), own_folders(config), frontend.emit) {
  for (std::string& message : rewrites.recover()) frontend.emit(warning(std::move(message)));
}

WorkspaceRuntime::WorkspaceRuntime(const Configuration& config, const Frontend& unmasked)
    : WorkspaceHistory(config, unmasked),
      sweeper(config),
      allow(parse_rules(config.settings.allow, files)),
      deny(parse_rules(config.settings.deny, files)),
      outputs(undo_manager.folder() / "output"),
      guarded(files, guard_options(config, allow)),
      sandbox(guarded, sandbox_options(config, undo_manager)) {
  if (const std::string caution = guarded.caution(); !caution.empty())
    frontend.emit(warning(caution));
}

}  // namespace tenon
