// Skills, sub-agents and commands are Markdown files in the workspace, in the folders above it up
// to the repository's top, and in the user's folders. They grant no rights, so other agents' files
// need no trust. Of two with the same name, the one nearer to the workspace wins.
#pragma once

#include <map>

#include "tenon/core/user_setup.hpp"
#include "tenon/os/files.hpp"
#include "tenon/tools/definitions/front_matter.hpp"

namespace tenon {

struct ToolEnvironment;

/// One file. A plain value.
struct Definition {
  std::string name;
  fs::path file;  ///< Relative, if it is the project's.
  Dialect dialect;
  FrontMatter content;
};

struct Definitions {
  static constexpr std::size_t kMaxCount = 200;  ///< Of each kind.

  std::vector<Definition> all = {};  ///< By name.
  std::vector<SetupItem> report = {};
  std::vector<std::string> warnings = {};

  /// Another letter case matches too. Null if there is none.
  const Definition* find(std::string_view name) const;
};

Definitions find_skills(const ToolEnvironment& env);
Definitions find_agents(const ToolEnvironment& env);
/// Without the skills. One in a subfolder is named `folder:name`.
Definitions find_commands(const ToolEnvironment& env);

/// The folders that commands must be able to read, to run the scripts of the user's skills.
std::vector<fs::path> folders_of_users_skills(const Definitions& skills);

/// With the folder that commands know the definition's files by, in place of `${CLAUDE_SKILL_DIR}`.
std::map<std::string, std::string> folder_variables(const Definition& definition,
                                                    const fs::path& root);

}  // namespace tenon
