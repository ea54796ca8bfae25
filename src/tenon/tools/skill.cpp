#include <fmt/format.h>

#include <map>
#include <set>

#include "tenon/core/make_error.hpp"
#include "tenon/core/make_tool.hpp"
#include "tenon/core/nearest.hpp"
#include "tenon/core/render.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/instruction_files.hpp"
#include "tenon/tools/support/notices.hpp"

namespace tenon::tools {
namespace {

struct Skill {
  fs::path folder;  ///< Relative, if it is the workspace's.
  std::string description;
};

using Skills = std::map<std::string, Skill>;

struct SkillArgs {
  std::string name;
  std::optional<Path> file;
  std::optional<Positive> part;
};

void add_skill(const ToolEnvironment& env, const fs::path& folder, Skills& skills) {
  constexpr std::size_t kMaxSkills = 200;
  constexpr std::size_t kMaxDescription = 1024;
  const fs::path file = folder / "SKILL.md";
  try {
    const std::optional<std::string> text = read_instructions(env, file);
    if (!text) return;
    const std::string description = front_matter_value(*text, "description");
    if (description.empty())
      throw ToolError("It must start with `---`, `description: ...` and `---`.");
    if (skills.size() == kMaxSkills) throw tool_error("There are {} already.", kMaxSkills);
    skills.try_emplace(make_valid_utf8(folder.filename().native()),
                       Skill{folder, abbreviate(description, kMaxDescription)});
  } catch (const std::runtime_error& error) {
    env.warn(warning(fmt::format("{}:1: This skill is left out. {}", file.string(), error.what())));
  }
}

/// A workspace's skill overrides the user's skill of the same name.
Skills find_skills(const ToolEnvironment& env) {
  std::vector<fs::path> parents = env.skill_folders;
  parents.insert(parents.begin(), ".agents/skills");
  Skills skills;
  for (const fs::path& parent : parents) {
    std::set<fs::path> names;
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(env.workspace.root() / parent, missing)) {
      names.insert(entry.path().filename());
    }
    for (const fs::path& name : names) add_skill(env, parent / name, skills);
  }
  return skills;
}

/// All parts but the last have the same size, so that a part's number says where it starts.
std::string part_of(std::string_view text, std::size_t wanted, const Context& context) {
  const std::size_t size = context.max_result_bytes - kNoticeRoom;
  for (std::size_t part = 1; part < wanted && !text.empty(); ++part)
    text.remove_prefix(head_bytes(text, size).size());
  context.facts().cut = text.size() > size;
  if (context.facts().cut)
    add_notice(context,
               fmt::format("\n[Cut here. For the rest, call again with part={}.]", wanted + 1));
  return std::string(head_bytes(text, size));
}

void require_shown(const ToolEnvironment& env, const fs::path& path, const Context& context) {
  if (path.is_relative() && !context.may_show(env.areas.for_reading(path.native()).name())) {
    throw Refusal("A --deny rule forbids this.");
  }
}

/// Reads only inside the skill's folder, and no secret file there.
std::string read_other_file(const ToolEnvironment& env, const fs::path& folder, const Path& file,
                            const Context& context) {
  const Workspace tree(env.workspace.root() / folder);
  const InsidePath path = GuardedPaths(tree, {}).for_reading(file.text);
  require_shown(env, folder / path.text, context);
  if (!tree.status(path)) throw tool_error("The skill has no file {}.", path.text);
  if (folder.is_absolute()) return read_instructions(tree, path, "");
  const Place place = env.areas.for_reading((folder / path.text).native());
  return read_instructions(place.tree(), place.path, env.encoding);
}

std::string load_skill(const ToolEnvironment& env, const Skills& skills, const SkillArgs& args,
                       const Context& context) {
  if (!skills.contains(args.name)) {
    std::vector<std::string> names;
    for (const auto& [name, skill] : skills) names.push_back(name);
    throw tool_error("There is no skill \"{}\".{}", abbreviate(args.name, 80),
                     did_you_mean(args.name, names));
  }
  const fs::path& folder = skills.at(args.name).folder;
  const std::size_t part = value_or(args.part, 1);
  if (args.file) return part_of(read_other_file(env, folder, *args.file, context), part, context);
  require_shown(env, folder / "SKILL.md", context);
  std::optional<std::string> text = read_instructions(env, folder / "SKILL.md");
  if (!text) throw ToolError("The skill's SKILL.md is gone.");
  std::string shown = part_of(*text, part, context);
  add_notice(context,
             folder.is_absolute()
                 ? "\n[To read a file that this names, pass it as `file`.]"
                 : fmt::format("\n[The files that this names are in {}.]", folder.string()));
  return shown;
}

}  // namespace

std::optional<Tool> skill(ToolEnvironment& env) {
  using Args = SkillArgs;
  const Skills skills = find_skills(env);
  if (skills.empty()) return std::nullopt;
  std::string description = "Load a skill's instructions, before a task that it fits. The skills:";
  for (const auto& [name, found] : skills)
    description += fmt::format("\n- {}: {}", name, found.description);
  Tool tool = make_tool(
      "skill", description,
      {arg("name", &Args::name), arg("file", &Args::file, "Another file in the skill's folder"),
       arg("part", &Args::part, "Of a long one, from 1")},
      [&env, skills](const Args& args, Context& context) {
        return load_skill(env, skills, args, context);
      });
  tool.spec.only_reads = true;
  return tool;
}

}  // namespace tenon::tools
