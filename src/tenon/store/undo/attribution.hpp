// Decides which tasks made a change. Pure.
#pragma once

#include "tenon/store/undo/undo_store.hpp"

namespace tenon {

struct Authorship {
  std::vector<std::pair<std::int64_t, Origin>> tasks = {};  ///< Empty for the user.
  bool shared = false;  ///< The user changed it too, or may have.
};

/// `actions` were all running when the path changed. A file tool's declared path is certain. If
/// several commands ran, each of their tasks gets the change, with an Origin that says how likely
/// it is theirs.
Authorship attribute(const InsidePath& path, const std::vector<OpenAction>& actions);

}  // namespace tenon
