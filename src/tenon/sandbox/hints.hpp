// Explains a failed command. A sign in the output is only a lead: each is checked against what the
// sandbox really withheld. Nothing runs again with more rights unless the user agrees.
#pragma once

#include "tenon/sandbox/host_proxy.hpp"
#include "tenon/sandbox/planner.hpp"

namespace tenon {

/// How a command was confined. It borrows from the sandbox.
struct Confinement {
  const Areas& areas;
  const UsersSetup& setup;
  const Environment& variables;  ///< Those that commands get from the user.
  Rights rights;
  Guards guards;
  std::shared_ptr<const MountPlan> mounts;
  fs::path folder;
  fs::path home;  ///< The private one, or empty.
  std::vector<HostFailure> host_failures = {};
  /// Whether it is tenon that listens on that port of the machine.
  std::function<bool(int port)> is_own_port = {};
};

/// One thing that the sandbox kept from a command.
struct Withheld {
  std::string what;               ///< Completes "The sandbox withheld ".
  std::optional<Need> need = {};  ///< The one that grants it, if any does.
};

Withheld withheld_git_writes();

struct FailedCommand {
  std::string_view command;
  std::string_view output;
};

std::vector<Withheld> withheld_paths(const Confinement& confinement, FailedCommand failed);
std::vector<Withheld> withheld_network(const Confinement& confinement, FailedCommand failed);
/// By the need that reaches it.
Withheld withheld_server(const Authority& server);

/// Returns a notice for the model, or "" if the sandbox is not the cause. The hosts that the proxy
/// refused are named even if the command succeeded.
std::string sandbox_hint(const Confinement& confinement, FailedCommand failed, bool has_failed,
                         bool offers_needs);

/// Whether the text, in lower case, has one of the parts that `|` separates in `signs`. A part must
/// start a word, except one such as "t open", which is for "can't", "cannot" and "could not".
bool has_sign(std::string_view text, std::string_view signs);

}  // namespace tenon
