// The `/commands` and `!commands` of a conversation.
#pragma once

#include "tenon/app/session.hpp"
#include "tenon/cli/conversation/conversation_ui.hpp"

namespace tenon::cli {

using Tone = ConversationUi::Tone;

struct Conversation {
  Invocation& invocation;
  ConversationUi& ui;
  Session& session;
  std::string& plan;                 ///< The model's, while it is not approved.
  std::optional<Prompt>& next_task;  ///< It runs as soon as the command has ended.
  std::stop_token stop;
};

/// Whether a line is for tenon itself, rather than for the model.
bool is_command(std::string_view line);

/// Whether it starts with a command that the user has defined. tenon's own names come first.
bool is_users_command(const Session& session, std::string_view line);

bool is_quit(std::string_view line);

/// Runs a `/command` or a `!command`. Throws Error or Interrupted.
void run_command_line(const Conversation& conversation, std::string_view line);

/// For a command that was typed at a question. One that can't run during a task waits for its end.
void run_command_at_question(const Conversation& conversation, const std::string& line);

/// The `/commands` that start with `typed`. Without a session, only tenon's own.
std::vector<std::string> commands_from(const Session* session, std::string_view typed);

/// Those that need no terminal, and keep the session's id.
std::vector<UserCommand> commands_for_editors();

/// Runs a shell command with all of the user's rights, and shows its output.
void run_user_command(const Conversation& conversation, const std::string& command);

// Commands with files of their own. Each returns what to tell the user.
std::string resume_session(const Conversation& chat, const std::string& argument);
std::string fork_session(const Conversation& chat, const std::string& argument);
std::string rewind_session(const Conversation& chat, const std::string& argument);
std::string start_planning(const Conversation& chat, const std::string& argument);

/// Asks what to do with the plan, if anyone can answer, and sets the next task.
void review_plan(const Conversation& chat);

/// The last exchanges of a session that was resumed. If they end with a plan, that waits again.
void show_earlier_tasks(const Conversation& chat);

/// Returns its id.
std::optional<std::string> pick_session(ConversationUi& ui,
                                        const std::vector<SessionSummary>& sessions);

}  // namespace tenon::cli
