// The program that runs inside a sandbox, and starts its commands:
//
//   guardian      out of the commands' reach; kills everything once tenon or the server has gone
//    `- server    confined; takes orders
//        `- keeper   one for each command; adopts all that the command starts
#pragma once

#include <span>
#include <string_view>

namespace tenon {

/// The first argument that makes a program the supervisor.
inline constexpr std::string_view kSupervisorFlag = "--supervise";

/// Whether `main` was given these to be the supervisor.
bool is_supervisor_call(std::span<char*> argv);

/// The whole of `main` for such a call, before any thread is started. Returns the exit code.
int supervisor_main(std::span<char*> argv);

}  // namespace tenon
