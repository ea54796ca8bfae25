// The messages between tenon and the supervisor. Both ends are the same build.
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
inline constexpr std::chrono::seconds kMaxKill{3};

// What tenon may send on a command's reply socket.
inline constexpr std::string_view kDiscard = "d";    ///< Its output is discarded from then on.
inline constexpr std::string_view kTerminate = "t";  ///< Its processes get SIGTERM.

struct Command {
  std::vector<std::string> argv;  ///< The first is a program's path.
  /// This is a path, because a descriptor from outside would lead out of the sandbox's mounts.
  std::string folder;
  Environment environment;
  int input = -1;   ///< A file, or -1 for none. Both descriptors are borrowed.
  int errors = -1;  ///< -1 merges the errors into the output.
};

/// A command as the supervisor gets it.
struct ExecRequest {
  Command command;
  /// Receives the CommandStatus, and closes when the last process has ended. If tenon closes its
  /// end, they are all killed.
  Fd reply;
  Pipe output;
  Fd input;
  Fd errors;
};

void send_request(int control, const Command& command, int reply, const Pipe& output);

/// Returns nothing if tenon has closed the socket.
std::optional<ExecRequest> receive_request(int control);

struct CommandStatus {
  ExitStatus exit;             ///< Of its first process.
  bool has_leftovers = false;  ///< Others still run.
};

void send_status(int socket, const CommandStatus& status);

/// Returns nothing if the other end is closed.
std::optional<CommandStatus> receive_status(int socket);

}  // namespace tenon
