#pragma once

namespace tenon {

/// How much of the machine's network a process may use.
enum class NetworkAccess {
  none,
  some_ports,  ///< Only TCP, on the ports that its Landlock ruleset allows.
  all,
};

struct SystemCallPolicy {
  bool namespaces;  ///< Whether the process has its own network, processes and IPC.
  NetworkAccess network;
  bool unix_sockets;  ///< Whether Landlock keeps it from those that are outside.
};

/// Drops all capabilities except root's file capabilities, and blocks the system calls that could
/// escape a sandbox. Applies to this process, which must have one thread, and its descendants.
void restrict_system_calls(SystemCallPolicy policy);

/// From now on this process can only use memory and the descriptors that it has, and exit.
void allow_only_computing();

}  // namespace tenon
