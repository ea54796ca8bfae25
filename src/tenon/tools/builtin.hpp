#pragma once

#include <array>

#include "tenon/core/registry.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon {

// A deny rule over a path binds commands too, if it names one of these.
inline constexpr std::array kReadingTools = {"read_file", "search_files", "list_files",
                                             "find_files"};
inline constexpr std::array kWritingTools = {"write_file", "edit_file"};
inline constexpr std::array kCommandTools = {"bash", "run_command"};

/// These stand for all tools that read or write, where one name is needed for a rule.
inline constexpr const char* kUsualReader = kReadingTools.front();
inline constexpr const char* kUsualWriter = kWritingTools.front();

/// The tools borrow `env`.
void add_builtin_tools(Registry& registry, ToolEnvironment& env);

/// The call that runs a shell command.
ToolCall call_to_run(const std::string& command);

/// The call that lists the places where a word occurs.
ToolCall call_to_search(const std::string& word);

/// The call that shows the function of a file that `prompt` names. Nothing if it names none, or
/// several.
std::optional<ToolCall> call_to_show_function(const ToolEnvironment& env, const std::string& path,
                                              std::string_view prompt);

/// The call that shows a model what is at a path.
ToolCall call_to_show(const std::string& path, bool is_folder);

}  // namespace tenon
