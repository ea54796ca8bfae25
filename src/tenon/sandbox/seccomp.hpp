#pragma once

namespace tenon {

struct SystemCallPolicy {
  bool namespaces;  ///< Whether the process has its own network, processes and IPC.
  bool network;     ///< Whether it may use the machine's network.
};

/// Drops every capability but root's over files, and refuses the system calls that
/// lead out of a sandbox. For this process, which must have one thread, and all that it starts.
void restrict_system_calls(SystemCallPolicy policy);

}  // namespace tenon
