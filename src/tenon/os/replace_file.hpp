#pragma once

#include <string_view>

#include "tenon/os/rewrite_log.hpp"
#include "tenon/os/workspace.hpp"

namespace tenon {

/// Creates a file and its missing folders, or replaces its content and keeps its mode, owner,
/// extended attributes and hard links. This is atomic, even if the disk is full or the process is
/// killed. It uses a rename if that keeps everything, and otherwise writes in place through `log`.
void replace_file(const Workspace& workspace, const InsidePath& path, std::string_view bytes,
                  const RewriteLog& log);

struct FileRights {
  unsigned mode;
  unsigned owner;  ///< The owner and group are set only if this user is allowed to.
  unsigned group;
};

/// Atomically puts a new file at `path`, replacing any file that is there.
void put_file(const Workspace& workspace, const InsidePath& path, std::string_view bytes,
              const FileRights& rights);

}  // namespace tenon
