// What passes between tenon and the supervisor. Both ends are the same build.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tenon/os/environment.hpp"
#include "tenon/os/fd.hpp"
#include "tenon/os/process.hpp"

namespace tenon {

inline constexpr int kControlFd = 3;
inline constexpr int kRulesetFd = 4;
inline constexpr int kLivenessFd = 5;

struct Command {
  std::vector<std::string> argv;  ///< The first is a program's path.
  /// A path, never a descriptor: one from outside would lead back out of the sandbox's mounts.
  std::string folder;
  Environment environment;
  int input = -1;   ///< A file, or -1 for none. Borrowed, as is the next.
  int errors = -1;  ///< -1 for them to go with the output.
};

/// A command as the supervisor gets it.
struct ExecRequest {
  Command command;
  /// Gets the ExitStatus. Once tenon shuts its end, a command that is still running is killed.
  Fd reply;
  Pipe output;
  Fd input;
  Fd errors;
};

void send_request(int control, const Command& command, int reply, const Pipe& output);

/// Nothing once tenon has gone.
std::optional<ExecRequest> receive_request(int control);

void send_status(int socket, const ExitStatus& status);

/// Nothing if the other end has gone.
std::optional<ExitStatus> receive_status(int socket);

}  // namespace tenon
