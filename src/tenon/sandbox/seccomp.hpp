#pragma once

namespace tenon {

struct SystemCallPolicy {
  bool namespaces;    ///< Whether the process has its own network, processes and IPC.
  bool network;       ///< Whether it may use the machine's network.
  bool unix_sockets;  ///< Whether Landlock keeps it from those that are outside.
};

/// Drops all capabilities except root's file capabilities, and blocks the system calls that could
/// escape a sandbox. Applies to this process, which must have one thread, and its descendants.
void restrict_system_calls(SystemCallPolicy policy);

}  // namespace tenon
