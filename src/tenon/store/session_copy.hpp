#pragma once

#include "tenon/core/recording.hpp"
#include "tenon/core/redactor.hpp"
#include "tenon/os/files.hpp"

namespace tenon {

/// What a copy of a session keeps.
struct SessionCopy {
  /// The number of the first entry that is left out, with its task and all that follows.
  std::optional<std::int64_t> end = {};
  /// As in RecordedTask.
  std::vector<std::string> abandoned_changes = {};
};

/// Copies records unchanged, with their images, so it serves every version of the format. What the
/// tasks that are left out have cost is carried over. The source is only read. Throws Error.
void copy_session(const fs::path& source, const Recording& recording, const SessionCopy& copy,
                  const fs::path& target, const Redactor& redactor);

}  // namespace tenon
