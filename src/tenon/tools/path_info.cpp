#include <fmt/chrono.h>
#include <fmt/format.h>

#include "tenon/core/make_tool.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon::tools {
namespace {

std::string link_target(const Workspace& workspace, const InsidePath& target) {
  const auto status = workspace.status(target);
  return fmt::format("{} ({})", target.text, status ? kind_of(*status) : "missing");
}

std::string describe_path(const ToolEnvironment& env, const std::string& given) {
  const Workspace& workspace = env.workspace;
  const InsidePath target = env.paths.for_reading(given);
  const InsidePath path = workspace.resolve(given, Workspace::LastLink::keep);
  const auto status = workspace.status(path);
  if (!status) return path.text + ": missing";
  std::string text = fmt::format("{}: {}", path.text, kind_of(*status));
  if (status->kind == FileKind::link) text += " to " + link_target(workspace, target);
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
  return make_tool("path_info",
                   "Say whether a path is a file, folder, link or missing, with its size and time.",
                   {reads("path", &Args::path)},
                   [&](const Args& args, Context&) { return describe_path(env, args.path.text); });
}

}  // namespace tenon::tools
