#include "tenon/tools/support/existing_path.hpp"

#include <fmt/format.h>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/nearby_files.hpp"

namespace tenon {
namespace {

/// Ideographs, and the punctuation that goes with them.
bool is_han(char32_t code) {
  return (code >= 0x3001 && code <= 0x303F) || (code >= 0x3400 && code <= 0x9FFF) ||
         (code >= 0xF900 && code <= 0xFAFF) || (code >= 0xFF01 && code <= 0xFF60) ||
         (code >= 0x20000 && code <= 0x3FFFF);
}

std::string without_han_spaces(std::string_view name) {
  std::string kept;
  std::string spaces;
  bool after_han = false;
  while (!name.empty()) {
    const Character character = first_character(name);
    const std::string_view bytes = name.substr(0, character.size);
    name.remove_prefix(character.size);
    if (character.code == ' ' || character.code == 0x3000) {
      spaces += bytes;
      continue;
    }
    if (!after_han && !is_han(character.code)) kept += spaces;
    spaces.clear();
    kept += bytes;
    after_han = is_han(character.code);
  }
  return after_han ? kept : kept + spaces;
}

std::vector<InsidePath> same_but_for_spaces(const Workspace& workspace, const InsidePath& path) {
  std::vector<InsidePath> matches = {{"."}};
  for (const std::string_view part : split(path.text, '/')) {
    const std::string wanted = without_han_spaces(part);
    for (const InsidePath& folder : std::exchange(matches, {})) {
      const auto status = workspace.status(folder);
      if (!status || !status->is_folder()) continue;
      workspace.list(folder, [&](std::string_view name, FileKind) {
        if (without_han_spaces(name) == wanted) matches.push_back(folder / name);
      });
    }
  }
  return matches;
}

/// Nothing if the path exists, or has another problem that the tool will report.
std::optional<Place> missing_path(ToolEnvironment& env, const std::string& given) {
  try {
    if (env.areas.locate(given).status()) return std::nullopt;  // It is cheaper than the guards.
    const Place place = env.areas.for_reading(given);
    if (!place.status()) return place;
  } catch (const std::runtime_error&) {
  }
  return std::nullopt;
}

Action prepare_existing(ToolEnvironment& env, const Tool& tool, Json arguments) {
  Action action = tool.prepare(arguments);
  const std::string given = string_member(arguments, "path");
  const std::optional<Place> missing = missing_path(env, given);
  if (!missing) return action;
  const auto matches = is_ascii(given) ? std::vector<InsidePath>()
                                       : same_but_for_spaces(missing->tree(), missing->path);
  if (matches.size() == 1) {
    const std::string name = Place{missing->area, matches.front()}.name();
    arguments["path"] = name;
    action = tool.prepare(arguments);
    action.repairs.push_back(
        fmt::format(R"("{}" is treated as "{}", which differs only in spaces.)", given, name));
    return action;
  }
  // Suggestions come with the run, which knows what the rules hide. There is nothing to ask about.
  for (Effect& effect : action.effects) {
    if (effect.kind == Effect::Kind::write) env.areas.for_writing(given);  // It may refuse.
    effect.kind = Effect::Kind::read;
  }
  // Other folders may be huge, and are not the model's subject.
  action.run = [&env, name = missing->name(), path = missing->path,
                is_inside =
                    missing->area == &env.areas.workspace()](Context& context) -> std::string {
    throw tool_error("{} does not exist.{}", name,
                     is_inside ? " " + suggest_paths(env, path, context.may_show) : "");
  };
  return action;
}

}  // namespace

Tool with_existing_path(ToolEnvironment& env, Tool tool) {
  Tool repairing = tool;
  repairing.prepare = [&env, tool = std::move(tool)](const Json& arguments) {
    return prepare_existing(env, tool, arguments);
  };
  return repairing;
}

}  // namespace tenon
