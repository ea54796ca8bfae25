// What a hook's command reads and prints, in Claude Code's format. Pure.
#pragma once

#include "tenon/core/user_setup.hpp"
#include "tenon/os/files.hpp"
#include "tenon/os/process.hpp"

namespace tenon::claude {

/// What every hook is told about the session.
struct SessionFacts {
  std::string id = {};
  fs::path transcript = {};
  std::string model = {};
  std::string permission_mode = {};
  fs::path workspace = {};
  fs::path home = {};
};

/// Whether the hook's `matcher` selects an input. Throws ToolError for a matcher that is not valid.
std::function<bool(const HookInput&)> compile_matcher(const HookCommand& hook);

/// For the command's standard input.
Json hook_request(const HookInput& input, const SessionFacts& session);

struct HookProcessResult {
  ExitStatus status;
  std::string output;
  std::string errors;
};

/// Throws ToolError if the hook has failed.
HookOutput read_hook_result(const HookInput& input, const HookProcessResult& result);

}  // namespace tenon::claude
