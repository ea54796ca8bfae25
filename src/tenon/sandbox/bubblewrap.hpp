#pragma once

#include <vector>

#include "tenon/sandbox/sandbox_instance.hpp"

namespace tenon {

/// Changes `launch` to run in new namespaces that contain only the plan's mounts. Returns
/// descriptors that must stay open until the process has started.
std::vector<Fd> wrap_in_bubblewrap(Launch& launch, const InstancePlan& plan);

}  // namespace tenon
