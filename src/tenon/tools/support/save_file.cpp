#include "tenon/tools/support/save_file.hpp"

#include <fcntl.h>

#include "tenon/os/replace_file.hpp"

namespace tenon {

void save_file(Toolbox& toolbox, const InsidePath& path, std::string_view bytes) {
  const auto open = [&] { return toolbox.workspace.open_file(path, O_RDONLY); };
  const bool up_to_date =
      !toolbox.workspace.status(path) ||
      (toolbox.seen.knows(path) && !toolbox.seen.has_changed(path, open().get()));
  replace_file(toolbox.workspace, path, bytes, toolbox.rewrites);
  if (up_to_date) toolbox.seen.remember(path, open().get());
}

}  // namespace tenon
