// The supervisor runs inside a sandbox and starts its commands. Its processes are:
//
//   monitor        Commands can't reach it. It kills everything when tenon or the server exits.
//    `- server     It is confined, and receives requests from tenon.
//        `- runner One for each command. It adopts all processes that the command starts.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tenon/sandbox/mount_plan.hpp"
#include "tenon/sandbox/seccomp.hpp"

namespace tenon {

struct SupervisorOptions {
  std::string tier;
  NetworkAccess network;
  bool isolates_sockets;            ///< The Landlock ruleset refuses Unix sockets from outside.
  std::vector<Tripwire> tripwires;  ///< The monitor reverts these, and reports on standard error.
};

/// Returns the command line that runs `helper` as a supervisor, without entering its `main`.
std::vector<std::string> supervisor_arguments(const fs::path& helper,
                                              const SupervisorOptions& options);

}  // namespace tenon
