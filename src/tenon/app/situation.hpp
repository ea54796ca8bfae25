#pragma once

#include "tenon/app/prompt.hpp"
#include "tenon/app/workspace_runtime.hpp"

namespace tenon {

/// What a model is told about where it works. It goes with a prompt, so that the system prompt
/// stays cached. A plain value.
struct Situation {
  std::string date;
  Mode mode = Mode::ask;
  bool can_ask = false;      ///< Whether a person can answer a question.
  fs::path repository = {};  ///< Empty if there is none.
  std::string branch = {};

  /// Reads only a few small files.
  static Situation now(const Areas& areas, Mode mode, bool can_ask);

  /// `changed_files` is from `describe_changed_files`.
  std::string text(const std::string& changed_files) const;
  /// Tells what differs from `before`, or returns "".
  std::string changes_since(const Situation& before) const;
};

/// Runs `git status` in the sandbox, because a repository's settings can make git run programs.
/// Returns "" without a repository or a sandbox, or after three seconds. Throws Interrupted.
std::string describe_changed_files(WorkspaceRuntime& workspace,
                                   const std::function<bool(std::string_view path)>& may_show,
                                   const std::stop_token& stop);

}  // namespace tenon
