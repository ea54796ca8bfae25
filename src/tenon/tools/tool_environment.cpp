#include "tenon/tools/tool_environment.hpp"

namespace tenon {

void save_file(ToolEnvironment& env, const Place& place, std::string_view bytes,
               const std::optional<Expected>& expected) {
  const std::string name = place.name();
  const bool is_new = !place.status();
  const bool is_up_to_date =
      !is_new && env.seen.knows(name) && !env.seen.has_changed(name, place.open_file().get());
  replace_file(place.tree(), place.path, bytes, env.rewrites, expected);
  if (is_new) env.seen.remember(name, place.open_file().get(), SeenFiles::kWhole);
  if (is_up_to_date) env.seen.remember_change(name, place.open_file().get());
}

std::string update_file(ToolEnvironment& env, const Place& place,
                        const std::function<std::string()>& update) {
  constexpr int kMaxTries = 10;
  const Fd lock = env.rewrites.lock(place.tree().root() / place.path.text);
  for (int tries = 1;; ++tries) {
    try {
      return update();
    } catch (const FileChanged&) {
      if (tries == kMaxTries) throw;
    }
  }
}

}  // namespace tenon
