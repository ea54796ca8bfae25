#include "tenon/tools/definitions/definitions.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <set>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/instruction_files.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon {
namespace {

struct DefinitionFolder {
  fs::path path;
  Dialect dialect;
};

using FieldNames = std::initializer_list<const char*>;

/// The project's folders, nearest first, and then the user's. A name is "" where there is none.
std::vector<DefinitionFolder> definition_folders(const ToolEnvironment& env,
                                                 const std::string& kind,
                                                 const std::string& codex_name) {
  const SetupFolders& users = env.folders;
  const bool are_skills = kind == "skills";
  std::vector<DefinitionFolder> folders;
  if (users.trusts_workspace) folders.push_back({fs::path(".tenon") / kind, Dialect::tenon});
  fs::path up;
  for (fs::path above = env.workspace.root();; above = above.parent_path(), up /= "..") {
    if (are_skills) folders.push_back({up / ".agents/skills", Dialect::tenon});
    folders.push_back({up / ".claude" / kind, Dialect::claude});
    if (codex_name == kind) folders.push_back({up / ".codex" / kind, Dialect::codex});
    if (!env.areas.repository() || above == env.areas.repository()->top ||
        !above.has_relative_path())
      break;
  }
  const auto add_users = [&](const fs::path& parent, const std::string& name, Dialect dialect) {
    if (!parent.empty()) folders.push_back({parent / name, dialect});
  };
  add_users(users.tenon, kind, Dialect::tenon);
  if (are_skills) add_users(users.home, ".agents/skills", Dialect::tenon);
  add_users(users.claude, kind, Dialect::claude);
  add_users(users.codex, codex_name, Dialect::codex);
  return folders;
}

/// From `folder`, in order. It does not follow a link to a folder more than `depth` levels down.
std::set<fs::path> entries_in(const fs::path& folder, int depth) {
  constexpr std::size_t kMaxEntries = 5000;
  std::set<fs::path> names;
  std::error_code error;
  constexpr auto kOptions = fs::directory_options::follow_directory_symlink |
                            fs::directory_options::skip_permission_denied;
  for (fs::recursive_directory_iterator entry(folder, kOptions, error), end;
       entry != end && names.size() < kMaxEntries; entry.increment(error)) {
    const bool is_hidden = entry->path().filename().native().starts_with('.');
    if (is_hidden || entry.depth() + 1 >= depth) entry.disable_recursion_pending();
    if (!is_hidden) names.insert(entry->path().lexically_relative(folder));
  }
  return names;
}

/// Codex defines a sub-agent in TOML. JSON strings are YAML too.
std::string as_markdown(const std::string& toml_text) {
  const toml::table table = toml::parse(toml_text);
  std::string text = "---\n";
  for (const auto& [key, value] : table) {
    if (key != "developer_instructions")
      text += fmt::format("{}: {}\n", to_text(std::string(key.str())),
                          to_text(value.value_or(std::string())));
  }
  if (table["sandbox_mode"] == "read-only") text += "tools: Read, Glob, Grep, LS\n";
  return text + "---\n" + table["developer_instructions"].value_or(std::string());
}

class DefinitionCollector {
 public:
  /// `unused_fields` have a meaning for another agent, but none here.
  DefinitionCollector(const ToolEnvironment& env, std::string kind, FieldNames unused_fields)
      : env_(env),
        kind_(std::move(kind)),
        unused_fields_(unused_fields.begin(), unused_fields.end()) {}

  /// `check` may change the name, or throw to leave it out.
  void add(const std::string& name, const fs::path& file, Dialect dialect,
           const std::function<void(Definition&)>& check = {}) {
    try {
      const std::optional<std::string> text = read(file);
      if (!text) return;
      Definition definition{make_valid_utf8(name), file, dialect,
                            FrontMatter(file.extension() == ".toml" ? as_markdown(*text) : *text)};
      if (check) check(definition);
      keep(std::move(definition));
    } catch (const std::runtime_error& error) {
      found_.report.push_back({kind_, file, error.what(), false});
      found_.warnings.push_back(
          fmt::format("{}:1: This {} is left out. {}", file.string(), kind_, error.what()));
    }
  }

  Definitions finish() {
    std::ranges::sort(found_.all, {}, &Definition::name);
    return std::move(found_);
  }

 private:
  std::optional<std::string> read(const fs::path& file) {
    const fs::path& root = env_.workspace.root();
    const std::optional<fs::path> found = existing_spelling(root, file);
    // `.claude/skills` is often a link to `.agents/skills`.
    if (!found || !real_files_.insert(real_path(root / *found)).second) return std::nullopt;
    if (found->is_relative() && !env_.may_read(env_.areas.for_reading(found->native()).name()))
      throw Refusal("A deny rule forbids reading it.");
    return read_instructions(env_, *found);
  }

  void keep(Definition definition) {
    const std::string description =
        fmt::format("{}, from {}", definition.name, definition.file.string());
    if (!env_.may_use(kind_, definition.name))
      return found_.report.push_back({kind_, description, "A deny rule forbids it.", false});
    const auto other = std::ranges::find(found_.all, definition.name, &Definition::name);
    if (other != found_.all.end())
      return found_.report.push_back(
          {kind_, description, fmt::format("{} has the same name.", other->file.string()), false});
    if (found_.all.size() == Definitions::kMaxCount)
      throw tool_error("There are {} already.", Definitions::kMaxCount);
    std::vector<std::string> unused = unused_fields_;
    std::erase_if(unused, [&](const std::string& field) {
      return !definition.content.has(plain(field)) || definition.content.text(field) == "inherit";
    });
    if (const std::string mode = definition.content.text("permissionmode");
        !mode.empty() && mode != "plan")
      unused.emplace_back("permissionMode");
    found_.report.push_back(
        {kind_, description,
         unused.empty() ? ""
                        : fmt::format("These fields have no effect: {}.", join(unused, ", "))});
    found_.all.push_back(std::move(definition));
  }

  static std::string plain(const std::string& field) {
    return replace_all(ascii_lower(field), "_", "-");
  }

  const ToolEnvironment& env_;
  std::string kind_;
  std::vector<std::string> unused_fields_;
  std::set<fs::path> real_files_;
  Definitions found_;
};

void require_description(const Definition& definition) {
  if (definition.content.text("description").empty())
    throw ToolError("It must start with `---`, `description: ...` and `---`.");
}

constexpr int kMaxDefinitionDepth = 5;

}  // namespace

const Definition* Definitions::find(std::string_view name) const {
  auto found = std::ranges::find(all, name, &Definition::name);
  if (found == all.end())
    found = std::ranges::find(all, fold_case(name),
                              [](const Definition& one) { return fold_case(one.name); });
  return found == all.end() ? nullptr : &*found;
}

Definitions find_skills(const ToolEnvironment& env) {
  DefinitionCollector skills(env, "skill",
                             {"allowed-tools", "model", "context", "agent", "hooks", "paths"});
  const auto check = [](const Definition& skill) {
    if (skill.dialect != Dialect::claude || skill.content.description().empty())
      require_description(skill);
  };
  for (const auto& [folder, dialect] : definition_folders(env, "skills", "skills")) {
    for (const fs::path& name : entries_in(env.workspace.root() / folder, 1))
      skills.add(name, folder / name / "SKILL.md", dialect, check);
  }
  return skills.finish();
}

Definitions find_agents(const ToolEnvironment& env) {
  DefinitionCollector agents(env, "agent",
                             {"model", "skills", "mcpServers", "mcp_servers", "hooks", "memory",
                              "background", "effort", "model_reasoning_effort", "isolation"});
  const auto check = [](Definition& agent) {
    require_description(agent);
    if (agent.content.has("name")) agent.name = abbreviate(agent.content.text("name"), 100);
    if (agent.name.empty()) throw ToolError("Its name is empty.");
  };
  for (const auto& [folder, dialect] : definition_folders(env, "agents", "agents")) {
    for (const fs::path& name : entries_in(env.workspace.root() / folder, kMaxDefinitionDepth)) {
      if (ascii_lower(name.extension().native()) == (dialect == Dialect::codex ? ".toml" : ".md") &&
          ascii_lower(name.stem().native()) != "readme")
        agents.add(name.stem(), folder / name, dialect, check);
    }
  }
  return agents.finish();
}

Definitions find_commands(const ToolEnvironment& env) {
  DefinitionCollector commands(env, "command",
                               {"allowed-tools", "model", "context", "agent", "hooks"});
  for (const auto& [folder, dialect] : definition_folders(env, "commands", "prompts")) {
    for (const fs::path& name : entries_in(env.workspace.root() / folder, kMaxDefinitionDepth)) {
      if (ascii_lower(name.extension().native()) != ".md") continue;
      const std::string path = name.parent_path() / name.stem();
      commands.add((dialect == Dialect::codex ? "prompts:" : "") +
                       replace_all(replace_all(path, "/", ":"), " ", "-"),
                   folder / name, dialect);
    }
  }
  return commands.finish();
}

std::vector<fs::path> folders_of_users_skills(const Definitions& skills) {
  std::set<fs::path>
      folders;  // Each is a mount, so their parent stands for those that are no links.
  for (const Definition& skill : skills.all) {
    const fs::path folder = skill.file.parent_path();
    std::error_code missing;
    if (folder.is_absolute()) folders.insert(folder.parent_path());
    if (folder.is_absolute() && fs::is_symlink(folder, missing)) folders.insert(folder);
  }
  return {folders.begin(), folders.end()};
}

std::map<std::string, std::string> folder_variables(const Definition& definition,
                                                    const fs::path& root) {
  return {{"CLAUDE_SKILL_DIR", (root / definition.file.parent_path()).lexically_normal()},
          {"CLAUDE_PROJECT_DIR", root}};
}

}  // namespace tenon
