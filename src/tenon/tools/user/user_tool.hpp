// Tools that users write: one file each, in Python or any other language. Plain values.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tenon/core/tool.hpp"
#include "tenon/core/tool_folder.hpp"
#include "tenon/os/files.hpp"

namespace tenon {

struct UserTool {
  static constexpr std::size_t kDefaultSeconds = 120;

  ToolSpec spec;
  std::string file;
  std::size_t line = 1;
  bool is_function = false;  ///< Of a Python file; else the file is a program.
  bool writes = false;
  bool uses_network = false;
  bool trusts_workspace = false;  ///< Declared: see `loads_workspace_code`.
  std::vector<std::string> variables = {};
  std::size_t seconds = kDefaultSeconds;
  std::map<std::string, std::string> aliases =
      {};  ///< Each with the name of the tool or of an argument.
};

/// An error in a tool's file. The message is for the user.
class ToolFileError : public std::runtime_error {
 public:
  ToolFileError(std::size_t line, const std::string& message)
      : std::runtime_error(message), line_(line) {}
  std::size_t line() const { return line_; }

 private:
  std::size_t line_;
};

/// What one file declares. An error excludes only the tools that it affects.
struct FileTools {
  std::vector<UserTool> tools = {};
  std::vector<ToolFileError> errors = {};
};

/// Sets `effects`, `env`, `aliases` or `timeout`, which both kinds of file have. Throws
/// ToolFileError.
void apply_setting(UserTool& tool, const std::string& key, const Json& value, std::size_t line);

}  // namespace tenon
