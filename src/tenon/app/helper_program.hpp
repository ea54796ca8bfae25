#pragma once

#include "tenon/sandbox/areas.hpp"
#include "tenon/settings/configuration.hpp"

namespace tenon {

/// The program that runs as the sandbox's supervisor and as a converter. That is this process's
/// own, unless the configuration names another or tenon is in a shared library. Throws Error if
/// there is none, if commands could change it, or if it is of another version.
fs::path helper_program(const Configuration& config, const Areas& areas);

}  // namespace tenon
