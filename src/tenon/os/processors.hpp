#pragma once

#include <optional>

namespace tenon {

/// How many processors this process may use, if a container or an affinity mask allows fewer than
/// the machine has.
std::optional<int> processor_limit();

}  // namespace tenon
