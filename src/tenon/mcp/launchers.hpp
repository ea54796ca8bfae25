// What is known about the programs that start other code. Pure.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace tenon::mcp {

struct Launcher {
  enum class Kind {
    python,
    node,
    shell,        ///< Its arguments or its script are command lines.
    interpreter,  ///< Given a script, it loads nothing from its working folder.
    runner,       ///< It looks for a project or for settings in its working folder.
  };
  Kind kind;
  std::vector<std::string_view> names;
  std::vector<std::string_view> reads = {};  ///< What it may load from its working folder.
  bool builds_project = false;               ///< It may load any source file there.
};

/// By a program's path. A version after the name is ignored. Null if it is not a launcher.
const Launcher* find_launcher(std::string_view program);

/// The endings of source files, with their dot.
std::span<const std::string_view> code_extensions();
bool has_code_extension(std::string_view name);

/// Splits a command line or a source file into the words that could be names or paths.
std::vector<std::string_view> words_in(std::string_view text);

}  // namespace tenon::mcp
