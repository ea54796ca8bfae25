// Reads hooks in Claude Code's format.
#pragma once

#include "tenon/core/user_setup.hpp"
#include "tenon/os/files.hpp"

namespace tenon {

struct HookFile {
  std::vector<HookCommand> hooks;
  std::vector<SetupItem> left_out;
};

/// `events` is the value of the file's key `hooks`. What can't be used is left out, with the
/// reason.
HookFile read_hooks(const Json& events, const SetupFile& file, const SetupFolders& folders);

/// "PreToolUse [Bash]: the command".
std::string describe(const HookCommand& hook);

}  // namespace tenon
