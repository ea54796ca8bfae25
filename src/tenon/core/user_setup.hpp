// What tenon finds in the user's and the workspace's files, and in those of other agents. Plain
// values.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tenon/core/hook.hpp"

namespace tenon {

/// Whose file something is from.
enum class Dialect { tenon, claude, codex };

/// A file of settings.
struct SetupFile {
  std::filesystem::path path;
  Dialect dialect;
  std::filesystem::path project;  ///< The folder that it is for. The workspace, for a user's file.
  bool is_users = false;          ///< It is for every workspace.
};

/// What a hook's command needs.
struct HookFiles {
  std::vector<std::filesystem::path> scripts = {};  ///< The files that it runs.
  std::vector<std::filesystem::path> folders = {};  ///< Of code, beside its settings file.
  std::vector<std::filesystem::path> data = {};     ///< Files there that it names.
  bool sets_variables = false;                      ///< Through `CLAUDE_ENV_FILE`.
};

/// A hook that is a command.
struct HookCommand {
  HookEvent event;
  SetupFile file;
  std::string command = {};
  std::optional<std::vector<std::string>> arguments = {};  ///< With them, no shell runs it.
  std::string matcher = {};
  std::string condition = {};  ///< A rule in Claude Code's form, or "".
  double seconds = 0;
  bool is_confined = true;
  bool only_watches = false;  ///< What it prints has no effect.
  HookFiles files = {};
};

/// A rule in Claude Code's form, such as `Bash(git push:*)`.
struct ImportedRule {
  enum class Kind { allow, ask, deny };
  Kind kind;
  std::string text;
  SetupFile file;
};

/// The folders with the user's own definitions. All are empty if no configuration is read.
struct SetupFolders {
  std::filesystem::path home = {};
  std::filesystem::path tenon = {};
  std::filesystem::path claude = {};
  std::filesystem::path codex = {};
  bool trusts_workspace = false;  ///< Whether the workspace's `.tenon` counts.
};

/// One line of `tenon doctor`.
struct SetupItem {
  std::string kind;         ///< Such as "hook" or "skill".
  std::string description;  ///< What it is, and where it is from.
  std::string remark = {};  ///< Why it is left out, or which part of it is.
  bool is_used = true;
};

}  // namespace tenon
