#include "tenon/app/boundary.hpp"

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/sandbox/ecosystems.hpp"
#include "tenon/settings/secret_variables.hpp"
#include "tenon/tools/builtin.hpp"

namespace tenon {
namespace {

std::vector<fs::path> real_folders(const std::vector<fs::path>& paths, std::string_view flag,
                                   const Configuration& config) {
  std::vector<fs::path> folders;
  for (const fs::path& path : paths) {
    const fs::path real = real_path(config.settings.workspace / path);
    if (real.empty() || !fs::is_directory(real))
      throw config_error("{}: there is no folder {}.", flag, path.string());
    for (const fs::path& own : own_folders(config)) {
      if (path_exists(own) && is_beneath(real, real_path(own)))
        throw config_error("{}: {} belongs to tenon itself.", flag, path.string());
    }
    if (real == "/" || is_beneath(real, "/proc") || is_beneath(real, "/dev"))
      throw config_error("{}: {} can't be added. Name a folder of files.", flag, path.string());
    folders.push_back(real);
  }
  std::ranges::sort(folders);
  return folders;
}

/// The most that a deny rule leaves to commands at the paths that it matches.
Access access_left_by(const Rule& rule) {
  const auto is_named = [&](std::string_view tool) { return rule.is_for(tool); };
  if (!rule.limits_paths()) return Access::write;
  if (std::ranges::any_of(kReadingTools, is_named) ||
      (std::ranges::any_of(kCommandTools, is_named) && contains(rule.text(), "**")))
    return Access::none;
  return std::ranges::any_of(kWritingTools, is_named) ? Access::read : Access::write;
}

std::function<Access(const std::string&)> access_by(const std::vector<Rule>& deny) {
  std::vector<std::pair<const Rule*, Access>> limits;
  for (const Rule& rule : deny) {
    if (const Access left = access_left_by(rule); left != Access::write)
      limits.emplace_back(&rule, left);
  }
  if (limits.empty()) return {};
  return [limits](const std::string& path) {
    Access most = Access::write;
    for (const auto& [rule, left] : limits) {
      if (left < most && rule->touches_path(path)) most = left;
    }
    return most;
  };
}

}  // namespace

/// The default ones count too, because the next run may not have the XDG variables.
std::vector<fs::path> own_folders(const Configuration& config) {
  std::vector<fs::path> folders = config.folders.all();
  const std::string home = value_of(config.environment, "HOME");
  for (const fs::path& usual :
       home.starts_with('/') ? Folders::of({{"HOME", home}}).all() : folders) {
    if (std::ranges::count(folders, usual) == 0) folders.push_back(usual);
  }
  return folders;
}

ExtraFolders extra_folders(const Configuration& config) {
  const Settings& settings = config.settings;
  ExtraFolders extra{{}, real_folders(settings.readable_folders, "--read-dir", config)};
  const auto is_writable = [&](const fs::path& path) {
    return is_beneath(path, settings.workspace) ||
           std::ranges::any_of(extra.writable, [&](auto& top) { return is_beneath(path, top); });
  };
  for (const fs::path& folder : real_folders(settings.added_folders, "--add-dir", config)) {
    if (!is_writable(folder)) extra.writable.push_back(folder);
  }
  // A folder in the user's own settings may well be today's workspace.
  const auto origin = config.origins.find("read_dir");
  if (origin == config.origins.end() || !origin->second.is_from_flag()) return extra;
  for (const fs::path& folder : extra.readable) {
    if (!is_writable(folder)) continue;
    std::string flags;
    for (const char* tool : kWritingTools)
      flags += fmt::format(" --deny '{}:{}'", tool, folder.string());
    throw config_error("--read-dir: {} lies in a writable folder. To keep it as it is, use{}.",
                       folder.string(), flags);
  }
  return extra;
}

std::optional<Repository> repository_of(const Configuration& config) {
  const fs::path& root = config.settings.workspace;
  if (!config.is_workspace_named)
    return find_repository(root, real_path(value_of(config.environment, "HOME")));
  std::optional<Repository> repository = repository_at(root);
  if (repository) repository->top = repository->worktree;
  return repository;
}

GuardOptions guard_options(const Configuration& config, const std::vector<Rule>& allow,
                           const std::vector<Rule>& deny) {
  const auto is_revealed = [&allow](const std::string& path) {
    return std::ranges::any_of(allow, [&](const Rule& rule) { return rule.names_file(path); });
  };
  return {own_folders(config), config.env_file, config.environment, is_revealed, access_by(deny)};
}

Environment command_environment(const Configuration& config) {
  const Environment& all = config.environment;
  Environment environment = without_secrets(all);
  for (const Ecosystem& ecosystem : ecosystems()) {
    for (const std::string_view name : words_of(ecosystem.variables)) {
      if (const std::string value = value_of(all, name); !value.empty())
        environment[std::string(name)] = without_url_credentials(value);
    }
  }
  for (auto& [name, value] : environment) {
    if (contains(value, "@") && !ascii_lower(name).ends_with("_proxy"))
      value = without_url_credentials(value);
  }
  for (const std::string& name : config.settings.passed_variables) {
    if (all.contains(name)) environment[name] = all.at(name);
  }
  return environment;
}

}  // namespace tenon
