#include "tenon/os/installation.hpp"

#include "tenon/os/process.hpp"

namespace tenon {

fs::path this_program() {
  std::error_code no_proc;
  return fs::read_symlink(kThisProgram, no_proc);
}

fs::path libexec_folder() { return "/" / this_program().parent_path().parent_path() / "libexec"; }

fs::path bundle_folder() { return libexec_folder() / "tenon"; }

}  // namespace tenon
