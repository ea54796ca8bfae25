#include "tenon/app/workspace_runtime.hpp"

#include <algorithm>

#include "tenon/app/boundary.hpp"
#include "tenon/app/call_client.hpp"
#include "tenon/app/helper_program.hpp"
#include "tenon/core/redact_events.hpp"
#include "tenon/store/workspace_folder.hpp"

namespace tenon {
namespace {

/// A mount can hide only what exists.
void create_exposed_folders(const Folders& folders, const fs::path& writable) {
  for (const fs::path& path : folders.all()) {
    std::error_code unwritable;  // Then a tripwire guards its name, in place of a mount.
    if (passes_through(path, writable)) make_private_folders(path, unwritable);
  }
}

AreaOptions area_options(const Configuration& config, WorkspaceRuntime& runtime) {
  ExtraFolders extra = extra_folders(config);
  AreaOptions options{.guards = guard_options(config, runtime.rules.allow, runtime.rules.deny),
                      .repository = repository_of(config),
                      .readable = std::move(extra.readable),
                      .outputs = runtime.state() / "output"};
  options.guards.secret_files = &runtime.secret_files;
  options.has_private_tmp = [&runtime] { return runtime.sandbox.tier() == Tier::bubblewrap; };
  create_exposed_folders(config.folders, runtime.files.root());
  for (const fs::path& folder : extra.writable) {
    create_exposed_folders(config.folders, folder);
    options.added.push_back(&runtime.undo.add(folder));
  }
  return options;
}

SandboxOptions sandbox_options(const Configuration& config, WorkspaceRuntime& runtime) {
  SandboxOptions options{std::nullopt, is_read_only(config.settings.mode),
                         command_environment(config), runtime.state() / "home",
                         config.folders.cache};
  for (const Tier tier : {Tier::bubblewrap, Tier::landlock, Tier::off}) {
    if (config.settings.sandbox == name_of(tier)) options.tier = tier;
  }
  options.liveness_fd = [&runtime] { return runtime.undo.workspace().manager.liveness_fd(); };
  options.is_denied = [&runtime](const Need& need) {
    return std::ranges::any_of(runtime.rules.deny,
                               [&](const Rule& rule) { return rule.forbids(need); });
  };
  options.helper = helper_program(config, runtime.areas);
  return options;
}

}  // namespace

fs::path workspace_folder(const Configuration& config) {
  fs::path folder = config.folders.of_workspace(config.settings.workspace);
  follow_workspace(folder, config.settings.workspace);
  return folder;
}

WorkspaceHistory::WorkspaceHistory(const Configuration& config, const Frontend& unmasked,
                                   SharedResources* shared)
    : redactor(config.redactor),
      frontend{redacting(redactor, unmasked.emit), redacting(redactor, unmasked.ask),
               unmasked.confirm, unmasked.interjection},
      rewrites(config.folders.state / "rewrites"),
      undo(shared != nullptr ? shared->workspace(config.settings.workspace)
                             : std::make_shared<Workspace>(config.settings.workspace),
           workspace_folder(config), own_folders(config), rewrites, frontend.emit),
      undoer(undo, config.settings.encoding) {
  for (std::string& message : rewrites.recover()) frontend.emit(warning(std::move(message)));
}

WorkspaceRuntime::WorkspaceRuntime(const Configuration& config, const Frontend& unmasked,
                                   SharedResources* shared)
    : WorkspaceHistory(config, unmasked, shared),
      sweeper(config),
      rules(config),
      outputs(state() / "output"),
      secret_files(
          state() / "hidden", [this](std::int64_t time) { return undo.was_in_action(time); },
          redactor),
      areas(files, area_options(config, *this)),
      sandbox(areas, sandbox_options(config, *this)) {
  link_call_client();
  for (const std::string& message : rules.warnings) frontend.emit(warning(message));
  for (const Area& area : areas.folders()) {
    const std::string caution = area.access == Access::write ? area.paths.caution() : "";
    if (!caution.empty()) frontend.emit(warning(caution));
  }
  for (const std::string& name : config.settings.passed_variables) {
    if (!config.environment.contains(name))
      frontend.emit(warning("--pass-env names " + name + ", which is not set."));
  }
}

}  // namespace tenon
