#include "tenon/sandbox/bundled_programs.hpp"

#include "tenon/core/make_error.hpp"
#include "tenon/os/installation.hpp"

namespace tenon {

BundledPrograms::BundledPrograms(const Areas& areas, const fs::path& own_folder) {
  const fs::path bundle = bundle_folder();
  if (!path_exists(bundle / "bin")) return;
  if (!areas.is_exposed(bundle / "bin") && !areas.is_exposed(bundle / "lib")) {
    folder_ = bundle;
    return;
  }
  if (own_folder.empty()) return;
  try {
    make_private_folders(own_folder);
    TemporaryFolder::remove_abandoned(own_folder);
    const fs::path& copies = copies_.emplace(own_folder / "tenon-tmp-").path();
    for (const char* part : {"bin", "lib"}) fs::copy(bundle / part, copies / part);
    folder_ = copies;
  } catch (const std::system_error&) {  // The system's programs can still be used.
  }
}

std::optional<fs::path> BundledPrograms::find(std::string_view name) const {
  fs::path program = folder_ / "bin" / name;
  if (folder_.empty() || !path_exists(program)) return std::nullopt;
  return program;
}

void BundledPrograms::throw_if_gone() const {
  if (folder_.empty() || path_exists(folder_ / "bin")) return;
  throw tool_error("tenon's own folder {} was moved or deleted. Ask the user to start tenon again.",
                   folder_.string());
}

}  // namespace tenon
