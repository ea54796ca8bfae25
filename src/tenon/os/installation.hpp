// The files that were installed with the running program. The functions are thread-safe.
#pragma once

#include "tenon/os/files.hpp"

namespace tenon {

/// The real path of this process's program, or "" if it is not known.
fs::path this_program();

/// The folder `libexec` beside the program's own folder. It may not exist.
fs::path libexec_folder();

/// Has the installers of the local engines. In the portable archive it also has `bin/` with
/// ripgrep and bubblewrap, `lib/` with what those need, and `cacert.pem`. It may not exist.
fs::path bundle_folder();

}  // namespace tenon
