// Reads hooks and rules from tenon's files, and from those of Claude Code and Codex.
#pragma once

#include <functional>

#include "tenon/core/user_setup.hpp"
#include "tenon/os/environment.hpp"
#include "tenon/settings/trust.hpp"

namespace tenon {

struct UserSetup {
  SetupFolders folders = {};
  std::vector<HookCommand> hooks = {};
  std::vector<ImportedRule> rules = {};
  /// The workspace's files that these come from. A task must not change them.
  std::vector<fs::path> pinned = {};
  std::vector<SetupItem> left_out = {};
  std::vector<std::string> notices = {};  ///< For the start of each run.
};

struct SetupSources {
  fs::path workspace;
  fs::path repository;  ///< The top of the repository, or else the workspace.
  SetupFolders folders;
  const TrustSubject& workspace_folder;  ///< `.tenon`, with no files unless it is trusted.
  /// For a part of another agent's file. It must not throw for one that is not trusted.
  std::function<bool(const TrustSubject&, const std::string& description)> is_trusted;
};

SetupFolders setup_folders(const Environment& environment, const fs::path& config);

/// Throws Error only if one of tenon's own files is not valid JSON.
UserSetup read_setup_files(const SetupSources& sources);

/// What tenon does not read at all from other agents. It costs some time, so it is for a report.
std::vector<SetupItem> unread_setup(const fs::path& workspace, const SetupFolders& folders);

}  // namespace tenon
