// The supervisor runs inside a sandbox and starts its commands. Its processes are:
//
//   monitor        Commands can't reach it. It kills everything when tenon or the server exits.
//    `- server     It is confined, and receives requests from tenon.
//        `- runner One for each command. It adopts all processes that the command starts.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon {

/// Returns the command line that runs this binary as a supervisor, without entering `main`.
std::vector<std::string> supervisor_arguments(std::string_view tier, bool network);

}  // namespace tenon
