#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/core/event.hpp"
#include "tenon/core/model_profile.hpp"
#include "tenon/os/replace_file.hpp"
#include "tenon/os/rewrite_log.hpp"
#include "tenon/sandbox/sandbox.hpp"
#include "tenon/tools/definitions/definitions.hpp"
#include "tenon/tools/support/paused_time.hpp"
#include "tenon/tools/support/saved_outputs.hpp"
#include "tenon/tools/support/seen_files.hpp"

namespace tenon {

/// What the built-in tools work with. They borrow it, so it must outlive them, and what it refers
/// to must outlive it. Tools that only read may use it on several threads.
struct ToolEnvironment {
  const Workspace& workspace;
  const Areas& areas;  ///< Every path from a model goes through this.
  Sandbox& sandbox;
  SavedOutputs& outputs;
  const RewriteLog& rewrites;
  std::string encoding = {};               ///< For files with no BOM; empty for UTF-8.
  std::vector<std::string> commands = {};  ///< If any: the only programs that may run.
  SetupFolders folders = {};
  EventSink warn = [](const Event&) {};  ///< For problems that are found while tools are made.
  /// Masks a variable's value in results, and withholds it from commands.
  std::function<void(const std::string& name, const std::string& value)> keep_secret = [](auto&,
                                                                                          auto&) {};
  /// Whether the rules let the model read a file, by its name.
  std::function<bool(std::string_view)> may_read = [](std::string_view) { return true; };
  /// For a tool that cuts text itself: a part of a secret would no longer be recognised.
  std::function<std::string(std::string)> mask = [](std::string text) { return text; };
  /// The session's tools, once they are all made.
  std::function<std::span<const ToolSpec>()> tools = [] { return std::span<const ToolSpec>(); };
  /// Whether the rules let the model use the "skill" or the "agent" of that name.
  std::function<bool(const std::string& kind, const std::string& name)> may_use = [](auto&, auto&) {
    return true;
  };
  // These two are set before the tools are made.
  Definitions skills = {};
  Definitions agents = {};
  PausedTime question_time = {};  ///< A command's timeout does not run while the user is asked.
  ModelProfile profile = {};
  SeenFiles seen = {};  ///< By the agent that is running. A sub-agent starts with none.

  std::string encoding_for(const std::optional<std::string>& argument) const {
    return argument && !argument->empty() ? *argument : encoding;
  }
};

/// What models call the argument `path`.
inline std::vector<std::string> file_aliases() {
  return {"file_path", "file", "filename", "absolute_path", "target_file", "notebook_path"};
}
inline std::vector<std::string> folder_aliases() {
  return {"dir", "directory", "dir_path", "folder", "file_path", "target_directory"};
}

/// Writes a file, all or nothing. The model need not read its own change again.
void save_file(ToolEnvironment& env, const Place& place, std::string_view bytes,
               const std::optional<Expected>& expected = {});

/// Runs `update`, which reads a file and saves it, while no other tenon changes that file. If
/// another program changes it in between, `update` runs again.
std::string update_file(ToolEnvironment& env, const Place& place,
                        const std::function<std::string()>& update);

}  // namespace tenon
