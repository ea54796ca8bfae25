#pragma once

#include "tenon/mcp/launchers.hpp"
#include "tenon/os/files.hpp"

namespace tenon::mcp {

/// A server's command line, read as its launcher would read it. A plain value.
class ServerCommand {
 public:
  /// The first word is the program's absolute path. `folder` is its working folder.
  ServerCommand(std::vector<std::string> words, fs::path folder);

  const std::vector<std::string>& argv() const { return argv_; }
  bool is(Launcher::Kind kind) const { return launcher_ != nullptr && launcher_->kind == kind; }

  /// Where the script is among the arguments, or the first option that takes its place.
  std::size_t script_index() const;

  /// Where a runner's package or project is: after its options, and after a word such as `run`.
  std::size_t operand_index() const;

  /// 'm' or 'c' for these options of Python, also in a group such as `-um`; else 0.
  char python_mode(std::string_view option) const;

  /// Whether the argument is the value of an option that takes code, or a project to run.
  bool is_project(std::size_t index) const;

  /// Whether the argument is the script that an interpreter or a shell runs.
  bool is_script(std::size_t index) const;

  /// Whether the server's own option before the argument says that it is the path of some data.
  bool is_data_path(std::size_t index) const;

  /// A shell's arguments and script, or the program itself if it is a shell script.
  std::string shell_text() const;
  std::vector<std::string> shell_words() const;

  /// Whether the program looks for code or settings in its working folder.
  bool searches_folder() const;

 private:
  std::string_view option_of(std::size_t index) const;
  std::size_t python_letter(std::string_view option) const;

  std::vector<std::string> argv_;
  fs::path folder_;
  const Launcher* launcher_;
};

}  // namespace tenon::mcp
