#pragma once

#include "tenon/sandbox/protection.hpp"
#include "tenon/sandbox/sandbox_instance.hpp"

namespace tenon {

/// Removes the guards of the Unix sockets that the instance's own commands have bound. `known` are
/// the guards that it was started with.
void drop_own_sockets(std::vector<Guard>& guards, const std::vector<Guard>& known,
                      SandboxInstance& instance, const std::stop_token& stop);

}  // namespace tenon
