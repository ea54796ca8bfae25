#include <fmt/chrono.h>
#include <fmt/format.h>

#include "tenon/core/make_tool.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon::tools {
namespace {

std::string link_target(const Place& target) {
  const auto status = target.status();
  return fmt::format("{} ({})", target.name(), status ? kind_of(*status) : "missing");
}

std::string describe_path(const ToolEnvironment& env, const std::string& given) {
  const Place target = env.areas.for_reading(given);
  const Place place = env.areas.locate(given, Workspace::LastLink::keep);
  const auto status = place.status();
  if (!status) return place.name() + ": missing";
  std::string text = fmt::format("{}: {}", place.name(), kind_of(*status));
  if (status->kind == FileKind::link) text += " to " + link_target(target);
  if (status->is_file()) {
    text += ", " + count_of(status->size, "byte");
  }
  return fmt::format("{}, modified {:%Y-%m-%d %H:%M:%S} UTC", text,
                     fmt::gmtime(status->modified.tv_sec));
}

}  // namespace

std::optional<Tool> path_info(ToolEnvironment& env) {
  struct Args {
    Path path;
  };
  Tool tool = make_tool(
      "path_info", "Say whether a path is a file, folder, link or missing, with its size and time.",
      {reads("path", &Args::path).also(file_aliases())},
      [&](const Args& args, Context&) { return describe_path(env, args.path.text); });
  tool.spec.guided.is_shown = false;
  return tool;
}

}  // namespace tenon::tools
