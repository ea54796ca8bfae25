#pragma once

#include <string_view>

#include "tenon/core/error.hpp"
#include "tenon/os/rewrite_log.hpp"
#include "tenon/os/workspace.hpp"

namespace tenon {

/// What a file held when its new content was computed.
struct Expected {
  std::optional<std::string_view> bytes;  ///< Nothing if it was missing.
  bool may_grow;  ///< What has been appended since then is kept, after the new content.
};

/// The file no longer holds what was expected. Nothing was written.
class FileChanged : public ToolError {
 public:
  explicit FileChanged(const InsidePath& path)
      : ToolError(path.text + " keeps changing, so it was not written. Read it again.") {}
};

/// Creates a file and its missing folders, or replaces its content and keeps its mode, owner,
/// extended attributes and hard links. This is atomic, even if the disk is full or the process is
/// killed. It uses a rename if that keeps everything, and otherwise writes in place through `log`.
/// It checks `expected` just before the file is replaced, and throws FileChanged.
void replace_file(const Workspace& workspace, const InsidePath& path, std::string_view bytes,
                  const RewriteLog& log, const std::optional<Expected>& expected = {});

struct FileRights {
  unsigned mode;
  unsigned owner;  ///< The owner and group are set only if this user is allowed to.
  unsigned group;
};

/// Atomically puts a new file at `path`, replacing any file that is there.
void put_file(const Workspace& workspace, const InsidePath& path, std::string_view bytes,
              const FileRights& rights);

/// Removes the temporary files that killed processes have left in `folder` since `time`.
void remove_leftovers(const Workspace& workspace, const InsidePath& folder, std::int64_t time);

}  // namespace tenon
