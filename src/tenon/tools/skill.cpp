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

struct SkillArgs {
  std::string name;
  std::optional<Path> file;
  std::optional<Positive> part;
};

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

std::string load_skill(const ToolEnvironment& env, const Definitions& skills, const SkillArgs& args,
                       const Context& context) {
  const Definition* skill = skills.find(args.name);
  if (skill == nullptr) {
    throw tool_error("There is no skill \"{}\".{}", abbreviate(args.name, 80),
                     did_you_mean(args.name, names_of(skills.all)));
  }
  const fs::path folder = skill->file.parent_path();
  const std::size_t part = value_or(args.part, 1);
  if (args.file) return part_of(read_other_file(env, folder, *args.file, context), part, context);
  require_shown(env, folder / "SKILL.md", context);
  std::optional<std::string> text = read_instructions(env, folder / "SKILL.md");
  if (!text) throw ToolError("The skill's SKILL.md is gone.");
  for (const auto& [name, path] : folder_variables(*skill, env.workspace.root()))
    *text = replace_all(std::move(*text), "${" + name + "}", path);
  std::string shown = part_of(*text, part, context);
  add_notice(context, fmt::format("\n[The files that this names are in {}.{}]", folder.string(),
                                  folder.is_absolute()
                                      ? " Commands can run them. To read one, pass it as `file`."
                                      : ""));
  return shown;
}

}  // namespace

std::optional<Tool> skill(ToolEnvironment& env) {
  using Args = SkillArgs;
  constexpr std::size_t kMaxDescription = 1024;
  Definitions skills{env.skills.all};
  std::erase_if(skills.all, [](const Definition& one) {
    return one.content.flag("disable-model-invocation", false);
  });
  if (skills.all.empty()) return std::nullopt;
  std::string description = "Load a skill's instructions, before a task that it fits. The skills:";
  for (const Definition& one : skills.all) {
    const std::string when = one.content.description() + " " + one.content.text("when-to-use");
    description += fmt::format("\n- {}: {}", one.name, abbreviate(trim(when), kMaxDescription));
  }
  Tool tool = make_tool("skill", description,
                        {arg("name", &Args::name).also({"skill"}),
                         arg("file", &Args::file, "Another file in the skill's folder"),
                         arg("part", &Args::part, "Of a long one, from 1")},
                        [&env, skills](const Args& args, Context& context) {
                          return load_skill(env, skills, args, context);
                        });
  tool.spec.only_reads = true;
  return tool;
}

}  // namespace tenon::tools
