// Since Ubuntu 24.04, a program needs an AppArmor profile to use the user namespaces that
// bubblewrap needs. The profile is tenon's and not bubblewrap's, so other programs gain nothing.
// Child processes inherit it. packaging/debian has the same profile, for the .deb.
#pragma once

#include "tenon/os/files.hpp"

namespace tenon {

bool apparmor_restricts_namespaces();

/// A shell command that installs and loads a profile for `program`. Pure.
std::string command_to_allow_namespaces(const fs::path& program);

}  // namespace tenon
