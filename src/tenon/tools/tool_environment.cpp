#include "tenon/tools/tool_environment.hpp"

#include "tenon/os/replace_file.hpp"

namespace tenon {

void save_file(ToolEnvironment& env, const InsidePath& path, std::string_view bytes) {
  const auto open = [&] { return env.workspace.open_file(path); };
  const bool up_to_date = !env.workspace.status(path) ||
                          (env.seen.knows(path) && !env.seen.has_changed(path, open().get()));
  replace_file(env.workspace, path, bytes, env.rewrites);
  if (up_to_date) env.seen.remember(path, open().get());
}

}  // namespace tenon
