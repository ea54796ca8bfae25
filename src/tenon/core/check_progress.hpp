// What a session stores about a task that has a check. Plain values.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace tenon {

/// All that is needed to go on with the attempts after a kill.
struct CheckProgress {
  std::string command;
  int max_attempts = 1;
  int attempt = 1;
  bool is_undoing = false;         ///< That attempt has failed, and may be partly undone.
  std::int64_t prompt_number = 0;  ///< Each attempt starts from the history up to this entry.
  std::string undo_key = {};
  /// The files that changed while the check ran, with their states after it. The user may
  /// have edited them. The paths are absolute.
  std::map<std::string, std::string> kept_files = {};
  std::int64_t check_start = 0;  ///< In nanoseconds since 1970, while the check runs.
};

}  // namespace tenon
