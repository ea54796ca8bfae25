#include "tenon/tools/tool_environment.hpp"

namespace tenon {

void save_file(ToolEnvironment& env, const InsidePath& path, std::string_view bytes,
               const std::optional<Expected>& expected) {
  const auto open = [&] { return env.workspace.open_file(path); };
  const bool up_to_date = !env.workspace.status(path) ||
                          (env.seen.knows(path) && !env.seen.has_changed(path, open().get()));
  replace_file(env.workspace, path, bytes, env.rewrites, expected);
  if (up_to_date) env.seen.remember(path, open().get());
}

std::string update_file(ToolEnvironment& env, const InsidePath& path,
                        const std::function<std::string()>& update) {
  constexpr int kMaxTries = 10;
  const Fd lock = env.rewrites.lock(env.workspace.root() / path.text);
  for (int tries = 1;; ++tries) {
    try {
      return update();
    } catch (const FileChanged&) {
      if (tries == kMaxTries) throw;
    }
  }
}

}  // namespace tenon
