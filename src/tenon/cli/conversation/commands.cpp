#include "tenon/cli/conversation/commands.hpp"

#include <fmt/format.h>

#include <charconv>

#include "tenon/app/recordings.hpp"
#include "tenon/cli/printable.hpp"
#include "tenon/cli/reports.hpp"
#include "tenon/cli/undo_dialog.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/nearest.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

using Tone = ConversationUi::Tone;

/// Each returns what to tell the user.
using Handler = std::string (*)(const Conversation&, const std::string& argument);

struct SlashCommand {
  std::string_view name;
  std::string_view operand;
  std::string_view help;
  Handler run;
};

std::span<const SlashCommand> slash_commands();

bool is_built_in(std::string_view name) {
  return std::ranges::count(slash_commands(), ascii_lower(name), &SlashCommand::name) > 0;
}

std::string show_help(const Conversation& chat, const std::string& /*argument*/) {
  std::string text;
  for (const SlashCommand& command : slash_commands()) {
    text += fmt::format("{:<23} {}\n", fmt::format("{} {}", command.name, command.operand),
                        command.help);
  }
  for (const UserCommand& command : chat.session.commands()) {
    if (is_built_in(command.name)) continue;
    text += fmt::format("{:<23} {}\n", command.name + " " + one_line(command.argument_hint, 40),
                        one_line(command.description, 100));
  }
  return text + fmt::format(
                    "{:<23} Run it outside the sandbox, and show the model\n{:<23} Attach a file "
                    "or an image\n\n{}",
                    "!COMMAND", "@PATH",
                    "Tab completes. Alt-Enter, or \\ and Enter, starts a new line. Ctrl-R "
                    "searches the history. "
                    "Esc interrupts. What you enter while tenon works reaches the model at its "
                    "next step.");
}

std::string change_model(const Conversation& chat, const std::string& argument) {
  if (!argument.empty()) chat.session.change_model(argument, chat.invocation.stop());
  return "The model is " + chat.session.status().model + ".";
}

std::string change_mode(const Conversation& chat, const std::string& argument) {
  if (!argument.empty()) {
    const std::optional<Mode> mode = mode_named(ascii_lower(argument));
    if (!mode) throw config_error("The modes are read-only, ask and auto.");
    chat.session.set_mode(*mode);
  }
  return fmt::format("The mode is {}.", name_of(chat.session.status().mode));
}

std::string show_tools(const Conversation& chat, const std::string& /*argument*/) {
  std::string text;
  for (const ToolSpec& tool : chat.session.tools()) {
    text +=
        fmt::format("{:<14} {}\n", tool.name, one_line(split(tool.description, '\n').front(), 64));
  }
  return text.empty() ? "There are no tools." : text;
}

std::string reload(const Conversation& chat, const std::string& /*argument*/) {
  chat.session.reload(chat.invocation.load(Load::everything, chat.ui.frontend().confirm),
                      chat.invocation.stop());
  return fmt::format("Reloaded: {}.", count_of(chat.session.tools().size(), "tool"));
}

std::string show_diff(const Conversation& chat, const std::string& /*argument*/) {
  const auto goal = chat.session.changes().diff(
      chat.session.status().id, [&](std::string_view text) { chat.ui.say(text, Tone::diff); },
      chat.invocation.stop());
  return diff_caption(goal);
}

std::string undo_changes(const Conversation& chat, const std::string& argument) {
  UndoHistory& history = chat.session.changes();
  if (argument == "--list") return describe_tasks(history.tasks(chat.invocation.stop()));
  UndoRequest request{chat.session.status().id};
  if (chat.ui.frontend().confirm) {
    request.confirm = [&](const UndoPlan& plan) {
      return ask_about(plan,
                       [&](const std::string& question) { return chat.ui.reply_to(question); });
    };
  }
  undo_tasks(
      history, request, argument, [&](const std::string& text) { chat.ui.say(text, Tone::plain); },
      chat.invocation.stop());
  return "";
}

std::string redo_changes(const Conversation& chat, const std::string& /*argument*/) {
  return describe_redo(
      chat.session.changes().redo(chat.session.status().id, chat.invocation.stop()));
}

std::string compact(const Conversation& chat, const std::string& /*argument*/) {
  return chat.session.compact(chat.invocation.stop()) ? "" : "There is too little to compact.";
}

std::string start_new_session(const Conversation& chat, const std::string& /*argument*/) {
  chat.session.open(std::nullopt, chat.invocation.stop());
  return "This is a new session.";
}

std::string resume(const Conversation& chat, const std::string& argument) {
  constexpr std::size_t kMaxListed = 10;
  Session& session = chat.session;
  if (!argument.empty()) {
    session.open(argument, chat.invocation.stop());
    return fmt::format("Resumed {}.", session.status().id);
  }
  std::string text;
  const auto warn = [&](const Event& event) { session.emit(event); };
  for (const SessionSummary& other : session_summaries(session.configuration(), warn, kMaxListed)) {
    if (other.id != session.status().id) text += session_line(other);
  }
  return text.empty() ? "This workspace has no other session."
                      : text + "Type /resume and a part of an id.";
}

std::string show_status(const Conversation& chat, const std::string& /*argument*/) {
  const SessionStatus status = chat.session.status();
  std::string others;
  for (const auto& [role, path] : status.folders)
    others += fmt::format("{:<11}{}\n", role, path.string());
  if (!status.instructions.empty())
    others += fmt::format("Loaded     {}\n", join(status.instructions, ", "));
  return fmt::format(
      "Session    {}\nWorkspace  {}\n{}Model      {}\nMode       {}\nSandbox    {}\nContext    "
      "about "
      "{} of {} tokens",
      status.id, status.workspace.string(), others, status.model, name_of(status.mode),
      status.sandbox, status.tokens_used, status.window);
}

void stop_jobs(Session& session, std::string_view which) {
  if (which == "all") {
    for (const JobStatus& job : session.jobs()) {
      if (job.ending.empty()) session.stop_job(job.number);
    }
    return;
  }
  if (which.starts_with('%')) which.remove_prefix(1);
  int number = 0;
  if (which.empty() || std::from_chars(which.begin(), which.end(), number).ptr != which.end())
    throw config_error("Write /jobs to list the jobs, or /jobs stop and a number or `all`.");
  session.stop_job(number);
}

std::string manage_jobs(const Conversation& chat, const std::string& argument) {
  if (!argument.empty()) {
    const bool stops = argument.starts_with("stop") || argument.starts_with("kill");
    stop_jobs(chat.session, stops ? trim(std::string_view(argument).substr(4)) : "");
    return "";
  }
  std::string text;
  for (const JobStatus& job : chat.session.jobs()) text += job.describe() + "\n";
  return text.empty() ? "There are no jobs." : text + "/jobs stop N stops one.";
}

std::string toggle_trace(const Conversation& chat, const std::string& /*argument*/) {
  bool& trace = chat.invocation.display.style.trace;
  trace = !trace;
  return trace ? "Calls and results are now shown in full." : "Calls are now shown in brief.";
}

std::span<const SlashCommand> slash_commands() {
  static constexpr auto kCommands = std::to_array<SlashCommand>({
      {"/help", "", "Show this", show_help},
      {"/model", "[PROVIDER] [ID]", "Show or change the model", change_model},
      {"/mode", "[MODE]", "Show or change the mode: read-only, ask or auto", change_mode},
      {"/tools", "", "List the tools", show_tools},
      {"/reload", "", "Read tools, hooks, skills and instructions again", reload},
      {"/diff", "", "Show what the latest task changed", show_diff},
      {"/undo", "[N | --list]", "Undo those changes, or those of N tasks", undo_changes},
      {"/redo", "", "Redo them", redo_changes},
      {"/jobs", "[stop N]", "List the background jobs, or stop one", manage_jobs},
      {"/compact", "", "Summarise the conversation, to free context", compact},
      {"/new", "", "Start a new session", start_new_session},
      {"/resume", "[ID]", "List the sessions, or resume one", resume},
      {"/status", "", "Show the session, model, mode and context", show_status},
      {"/trace", "", "Turn the full display of calls on or off", toggle_trace},
      {"/quit", "", "Quit (or press Ctrl-D)",
       [](const Conversation&, const std::string&) { return std::string(); }},
  });
  return kCommands;
}

std::string_view first_word(std::string_view line) { return split_first_word(line).first; }

}  // namespace

bool is_quit(std::string_view line) {
  const std::string word = ascii_lower(line);
  return word == "quit" || word == "exit" || first_word(word) == "/quit" || word == "/exit";
}

bool is_command(std::string_view line) {
  // A prompt may well start with a path, such as /etc/hosts.
  const std::string_view word = first_word(line);
  return line.starts_with('!') || is_quit(line) ||
         (word.starts_with('/') && word.find_first_of("/.*", 1) == std::string_view::npos);
}

bool is_users_command(const Session& session, std::string_view line) {
  return line.starts_with('/') && !is_built_in(first_word(line)) &&
         session.has_command(first_word(line));
}

std::vector<std::string> commands_from(const Session& session, std::string_view typed) {
  std::vector<std::string> names;
  for (const SlashCommand& command : slash_commands()) {
    if (command.name.starts_with(typed)) names.emplace_back(command.name);
  }
  for (const UserCommand& command : session.commands()) {
    if (command.name.starts_with(typed) && !is_built_in(command.name))
      names.push_back(command.name);
  }
  return names;
}

void run_command_line(const Conversation& conversation, std::string_view line) {
  if (line.starts_with('!')) return run_user_command(conversation, std::string(line.substr(1)));
  const std::string name = ascii_lower(first_word(line));
  const auto command = std::ranges::find(slash_commands(), name, &SlashCommand::name);
  if (command == slash_commands().end()) {
    throw config_error("There is no command {}.{} /help lists them.", abbreviate(name, 40),
                       did_you_mean(name, commands_from(conversation.session, "")));
  }
  const std::string reply = command->run(conversation, std::string(split_first_word(line).second));
  if (!reply.empty()) conversation.ui.say(reply, Tone::plain);
}

}  // namespace tenon::cli
