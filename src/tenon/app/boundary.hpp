// Turns the settings into the sandbox's terms: its folders, guards and variables.
#pragma once

#include "tenon/policy/rule.hpp"
#include "tenon/sandbox/areas.hpp"
#include "tenon/settings/configuration.hpp"

namespace tenon {

/// A change to these could grant trust or rights, and reading them could show other workspaces.
std::vector<fs::path> own_folders(const Configuration& config);

/// The folders that `add_dir` and `read_dir` name, with no link in their paths.
struct ExtraFolders {
  std::vector<fs::path> writable;  ///< None lies in another, or in the workspace.
  std::vector<fs::path> readable;
};

/// Throws Error if one is not a folder, or can't have the rights that the settings ask for.
ExtraFolders extra_folders(const Configuration& config);

/// A workspace that was named is the whole boundary, so only its own repository counts.
std::optional<Repository> repository_of(const Configuration& config);

/// The result borrows the rules.
GuardOptions guard_options(const Configuration& config, const std::vector<Rule>& allow,
                           const std::vector<Rule>& deny);

/// The variables that commands get: no secrets except those passed on, and mirrors without their
/// credentials.
Environment command_environment(const Configuration& config);

}  // namespace tenon
