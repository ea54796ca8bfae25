// The program that runs inside a sandbox, and starts its commands:
//
//   guardian      out of the commands' reach; kills everything once tenon or the server has gone
//    `- server    confined; takes orders
//        `- keeper   one for each command; adopts all that the command starts
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon {

/// The command that starts this same program as a supervisor, whose `main` is then never reached.
std::vector<std::string> supervisor_arguments(std::string_view tier, bool network);

}  // namespace tenon
