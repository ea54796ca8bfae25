// The `/commands` and `!commands` of a conversation.
#pragma once

#include "tenon/app/session.hpp"
#include "tenon/cli/conversation/conversation_ui.hpp"

namespace tenon::cli {

struct Conversation {
  Invocation& invocation;
  ConversationUi& ui;
  Session& session;
};

/// Whether a line is for tenon itself, rather than for the model.
bool is_command(std::string_view line);

/// Whether it starts with a command that the user has defined. tenon's own names come first.
bool is_users_command(const Session& session, std::string_view line);

bool is_quit(std::string_view line);

/// Runs a `/command` or a `!command`. Throws Error or Interrupted.
void run_command_line(const Conversation& conversation, std::string_view line);

/// The `/commands` that start with `typed`.
std::vector<std::string> commands_from(const Session& session, std::string_view typed);

/// Runs a shell command with all of the user's rights, and shows its output.
void run_user_command(const Conversation& conversation, const std::string& command);

}  // namespace tenon::cli
