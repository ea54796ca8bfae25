// Translates between tenon's tools and those of Claude Code, whose names are in users' hooks, rules
// and sub-agents. Pure.
#pragma once

#include <filesystem>

#include "tenon/core/hook.hpp"
#include "tenon/core/user_setup.hpp"

namespace tenon::claude {

/// The names that a hook's matcher may use for a tool. The first is the one that hooks are told.
std::vector<std::string> names_for(const std::string& tool, const std::string& source);

/// The patterns of the tools that a name in a rule or a sub-agent stands for. A name that is not
/// Claude Code's stands for itself.
std::vector<std::string> tools_named(std::string_view name);

/// Whether an entry of a sub-agent's tools, such as `Read` or `Bash(git *)`, is about this tool.
bool is_entry_about(const std::string& entry, const std::string& tool);

/// A call's `tool_input`. Paths become absolute, from `root`.
Json to_tool_input(const HookInput& call, const std::filesystem::path& root,
                   const std::filesystem::path& home);

/// The arguments for a hook's `updatedInput`. Those that Claude Code's tool lacks stay as they
/// were. Throws ToolError.
Json from_tool_input(const HookInput& call, Json input);

/// A call's `tool_response`, and the text in one that a hook has changed.
Json to_tool_response(const HookInput& call, const Json& tool_input);
std::string from_tool_response(const Json& response);

class UnknownTool : public ToolError {
 public:
  UnknownTool() : ToolError("tenon has no such tool.") {}
};

/// For a deny rule such as `Skill(deploy)`: "skill" or "agent", and a pattern of names in lower
/// case.
std::optional<std::pair<std::string, std::string>> denied_definition(const ImportedRule& rule);

/// The same rule in tenon's form, once for each tool that it covers. Throws ToolError with the
/// reason if it has no equivalent.
std::vector<std::string> translate_rule(const ImportedRule& rule,
                                        const std::filesystem::path& home);

}  // namespace tenon::claude
