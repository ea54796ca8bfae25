// The commands of tenon's own that an editor offers. The program supplies them.
#pragma once

#include "tenon/app/session.hpp"

namespace tenon::acp {

/// It is valid while the command runs, on that thread.
struct CommandContext {
  Session& session;
  std::stop_token stop;
  /// Shows whole lines as they are. `language` is for syntax colours, or "".
  std::function<void(std::string_view text, std::string_view language)> show;
  std::function<bool(const std::string& title, const std::string& details)> confirm;
};

struct Commands {
  std::vector<UserCommand> offered;
  std::vector<std::string> reserved;  ///< Names that a user's own command can't have.
  /// Runs a line that starts with the name of one that is offered. It is called on several threads.
  /// Throws Error or Interrupted.
  std::function<void(const std::string& line, const CommandContext&)> run;
};

}  // namespace tenon::acp
