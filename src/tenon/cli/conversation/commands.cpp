#include "tenon/cli/conversation/commands.hpp"

#include <fmt/format.h>

#include <charconv>

#include "tenon/app/model_options.hpp"
#include "tenon/cli/printable.hpp"
#include "tenon/cli/reports.hpp"
#include "tenon/cli/undo_dialog.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/nearest.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

/// Each returns what to tell the user.
using Handler = std::string (*)(const Conversation&, const std::string& argument);

// Where a command can be used, besides at the prompt of a terminal.
constexpr unsigned kDuringTask = 1;
constexpr unsigned kInEditor = 2;

struct SlashCommand {
  std::string_view name;
  std::string_view operand;
  std::string_view help;
  Handler run;
  unsigned uses = 0;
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
  return text +
         fmt::format(
             "{:<23} Run it outside the sandbox, and show the model\n{:<23} Attach a file "
             "or an image\n\n{}",
             "!COMMAND", "@PATH",
             "Tab completes. Shift-Tab changes the mode. Ctrl-J or Shift-Enter starts a new line. "
             "Ctrl-G opens your editor. Ctrl-O shows the last result. Ctrl-R searches the history. "
             "Esc interrupts, and Esc twice rewinds. What you enter while tenon works reaches the "
             "model at its next step.");
}

std::string change_model(const Conversation& chat, const std::string& argument) {
  if (!argument.empty())
    chat.session.change_model(with_model(chat.session.configuration(), argument), chat.stop);
  return "The model is " + chat.session.status().model + ".";
}

std::string change_mode(const Conversation& chat, const std::string& argument) {
  if (!argument.empty()) {
    const std::optional<Mode> mode = mode_named(ascii_lower(argument));
    if (!mode) throw config_error("The modes are read-only, plan, ask, edit and auto.");
    chat.session.set_mode(*mode);
  }
  return fmt::format("The mode is {}.", name_of(chat.session.status().mode));
}

std::string change_check(const Conversation& chat, const std::string& argument) {
  if (!argument.empty()) chat.session.set_check(ascii_lower(argument) == "off" ? "" : argument);
  const std::string check = chat.session.status().check;
  if (check.empty()) return "There is no check. /check COMMAND sets one.";
  const int attempts = chat.session.configuration().settings.attempts.value_or(1);
  return fmt::format("A task is done when this passes{}: {}\n/check off removes it.",
                     attempts > 1 ? fmt::format(", in up to {} attempts", attempts) : "", check);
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
                      chat.stop);
  return fmt::format("Reloaded: {}.", count_of(chat.session.tools().size(), "tool"));
}

std::string show_diff(const Conversation& chat, const std::string& /*argument*/) {
  const auto goal = chat.session.changes().diff(
      chat.session.status().id, [&](std::string_view text) { chat.ui.say(text, Tone::diff); },
      chat.stop);
  return diff_caption(goal);
}

std::string undo_changes(const Conversation& chat, const std::string& argument) {
  UndoHistory& history = chat.session.changes();
  if (argument == "--list") return describe_tasks(history.tasks(chat.stop));
  const UndoRequest request{chat.session.status().id, {}, chat.ui.undo_confirmation()};
  undo_tasks(
      history, request, argument, [&](const std::string& text) { chat.ui.say(text, Tone::plain); },
      chat.stop);
  return "";
}

std::string redo_changes(const Conversation& chat, const std::string& /*argument*/) {
  return describe_redo(chat.session.changes().redo(chat.session.status().id, chat.stop));
}

std::string compact(const Conversation& chat, const std::string& /*argument*/) {
  return chat.session.compact(chat.stop) ? "" : "There is too little to compact.";
}

std::string start_new_session(const Conversation& chat, const std::string& /*argument*/) {
  chat.session.open(std::nullopt, chat.stop);
  chat.plan.clear();
  return "This is a new session.";
}

std::string show_cost(const Conversation& chat, const std::string& /*argument*/) {
  return cost_report(chat.session.status());
}

/// `which` is a rule, its number or `all`.
std::vector<std::string> rules_named(std::string_view which,
                                     const std::vector<std::string>& saved) {
  if (which == "all") return saved;
  for (std::size_t i = 0; i < saved.size(); ++i) {
    if (which == saved[i] || which == std::to_string(i + 1)) return {saved[i]};
  }
  throw config_error(
      "There is no such saved rule. Write /rules to list them, or /rules remove and a number, a "
      "rule or `all`.");
}

std::string manage_rules(const Conversation& chat, const std::string& argument) {
  const std::vector<std::string> saved = chat.session.saved_rules();
  if (!argument.empty()) {
    const auto [verb, which] = split_first_word(argument);
    const bool removes = verb == "remove" || verb == "rm" || verb == "delete";
    const std::vector<std::string> removed = rules_named(removes ? which : "", saved);
    chat.session.remove_saved_rules(removed);
    return removed.empty() ? "There was no rule to remove." : "Removed: " + join(removed, ", ");
  }
  std::string text;
  for (std::size_t i = 0; i < saved.size(); ++i)
    text += fmt::format("{:>3}  {}\n", i + 1, saved[i]);
  text += saved.empty() ? "This workspace has no saved rule. You can save one at a question.\n"
                        : "/rules remove N removes one.\n";
  const Settings& settings = chat.session.configuration().settings;
  if (!settings.allow.empty())
    text += "Allowed by your settings: " + join(settings.allow, ", ") + "\n";
  if (!settings.deny.empty())
    text += "Denied by your settings: " + join(settings.deny, ", ") + "\n";
  return text;
}

std::string show_status(const Conversation& chat, const std::string& /*argument*/) {
  const SessionStatus status = chat.session.status();
  std::string others;
  for (const OtherFolder& folder : status.folders)
    others += fmt::format("{:<11}{}\n", folder.role, folder.path.string());
  if (!status.check.empty()) others += fmt::format("Check      {}\n", status.check);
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
      {"/help", "", "Show this", show_help, kDuringTask},
      {"/model", "[PROVIDER] [ID]", "Show or change the model", change_model},
      {"/mode", "[MODE]", "Show or change: read-only, plan, ask, edit or auto", change_mode,
       kDuringTask},
      {"/plan", "[TASK]", "Get a plan first, and approve it", start_planning},
      {"/check", "[COMMAND | off]", "Show or set the command that a task must pass", change_check,
       kInEditor},
      {"/rules", "[remove N]", "List the rules that you saved, or remove one", manage_rules,
       kDuringTask | kInEditor},
      {"/cost", "", "Show the tokens and their cost, by model", show_cost, kDuringTask | kInEditor},
      {"/tools", "", "List the tools", show_tools, kDuringTask | kInEditor},
      {"/reload", "", "Read tools, hooks, skills and instructions again", reload},
      {"/diff", "", "Show what the latest task changed", show_diff, kInEditor},
      {"/undo", "[N | --list]", "Undo those changes, or those of N tasks", undo_changes, kInEditor},
      {"/redo", "", "Redo them", redo_changes, kInEditor},
      {"/jobs", "[stop N]", "List the background jobs, or stop one", manage_jobs, kInEditor},
      {"/compact", "", "Summarise the conversation, to free context", compact, kInEditor},
      {"/new", "", "Start a new session", start_new_session},
      {"/resume", "[ID]", "Resume a session", resume_session},
      {"/rewind", "[N]", "Go back to before an earlier prompt", rewind_session},
      {"/fork", "", "Go on in a copy of this session", fork_session},
      {"/status", "", "Show the session, model, mode and context", show_status,
       kDuringTask | kInEditor},
      {"/trace", "", "Turn the full display of calls on or off", toggle_trace, kDuringTask},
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

std::vector<UserCommand> commands_for_editors() {
  std::vector<UserCommand> commands;
  for (const SlashCommand& command : slash_commands()) {
    if ((command.uses & kInEditor) != 0)
      commands.push_back(
          {std::string(command.name), std::string(command.operand), std::string(command.help)});
  }
  return commands;
}

std::vector<std::string> commands_from(const Session* session, std::string_view typed) {
  std::vector<std::string> names;
  for (const SlashCommand& command : slash_commands()) {
    if (command.name.starts_with(typed)) names.emplace_back(command.name);
  }
  if (session == nullptr) return names;
  for (const UserCommand& command : session->commands()) {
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
    throw config_error(
        "There is no command {}.{} /help lists them.", abbreviate(name, 40),
        did_you_mean(name == "/clear" ? "/new" : name, commands_from(&conversation.session, "")));
  }
  const std::string argument(split_first_word(line).second);
  if (command->operand.empty() && !argument.empty() && command->run != show_help)
    throw config_error("{} takes no argument.", name);
  const std::string reply = command->run(conversation, argument);
  if (!reply.empty()) conversation.ui.say(reply, Tone::plain);
}

void run_command_at_question(const Conversation& conversation, const std::string& line) {
  if (is_quit(line)) {
    conversation.invocation.is_quitting = true;
    conversation.invocation.interrupts.request_stop();
    throw Interrupted();
  }
  const std::string name = ascii_lower(first_word(line));
  const auto command = std::ranges::find(slash_commands(), name, &SlashCommand::name);
  const bool must_wait =
      command == slash_commands().end()
          ? line.starts_with('!') || conversation.session.has_command(first_word(line))
          : (command->uses & kDuringTask) == 0 && ascii_lower(line) != "/plan" &&
                ascii_lower(line) != "/jobs";
  if (must_wait) {
    conversation.ui.queue(line);
    return conversation.ui.say("That runs when the task has ended. The question is still open.",
                               Tone::dim);
  }
  try {
    run_command_line(conversation, line);
  } catch (const Error& error) {
    conversation.ui.say(error.what(), Tone::error);
  }
}

}  // namespace tenon::cli
