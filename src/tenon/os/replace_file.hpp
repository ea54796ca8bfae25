#pragma once

#include <string_view>

#include "tenon/os/rewrite_log.hpp"
#include "tenon/os/workspace.hpp"

namespace tenon {

/// Creates a file with its missing folders, or replaces its content and keeps its mode, owner,
/// extended attributes and hard links. All or nothing, also on a full disk or a kill: by a rename
/// where that keeps everything, else in place under `log`.
void replace_file(const Workspace& workspace, const InsidePath& path, std::string_view bytes,
                  const RewriteLog& log);

struct FileRights {
  unsigned mode;
  unsigned owner;  ///< Like the group, set only where this user may.
  unsigned group;
};

/// Puts a new file at `path` in one step, in the place of whatever file is there.
void put_file(const Workspace& workspace, const InsidePath& path, std::string_view bytes,
              const FileRights& rights);

}  // namespace tenon
