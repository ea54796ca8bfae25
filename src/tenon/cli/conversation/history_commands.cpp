// The commands that move between sessions, and back within one.

#include <fmt/format.h>

#include <charconv>

#include "tenon/app/recordings.hpp"
#include "tenon/cli/conversation/commands.hpp"
#include "tenon/cli/printable.hpp"
#include "tenon/cli/reports.hpp"
#include "tenon/cli/undo_dialog.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

std::string first_lines(std::string_view text, std::size_t count) {
  const std::vector<std::string_view> lines = split_lines(head_bytes(trim(text), 200 * count));
  const std::string shown = join(std::span(lines).first(std::min(count, lines.size())), "");
  return shown.size() == trim(text).size() ? shown : std::string(trim(shown)) + " …";
}

constexpr const char* kPlanWaits = "The last answer is a plan. /plan lets you approve it.";

std::string waiting_plan(const Session& session) {
  const std::vector<RecordedTask>& tasks = session.earlier_tasks();
  const bool waits =
      !tasks.empty() && tasks.back().was_planning && tasks.back().state.status == TaskStatus::done;
  return waits ? tasks.back().state.answer : "";
}

std::string changed_paths(const RewindPoint& point) {
  if (point.path_count == 0) return "no file changed";
  if (point.some_paths.empty()) return count_of(point.path_count, "folder");
  return replace_all(first_few(point.some_paths, 5), "; ", ", ");
}

Choice choice_for(const SessionSummary& session) {
  const bool has_moved_on = session.tasks > 1 && !session.latest_goal.empty();
  return {
      one_line(session.goal.empty() ? "(No prompt yet)" : session.goal, 300),
      fmt::format("{}{} · {}", count_of(session.tasks, "task"),
                  has_moved_on ? ", last: " + one_line(session.latest_goal, 36) : "", session.id)};
}

std::string rewind_by(const Conversation& chat, std::size_t count, RewindScope scope) {
  const RewindReport report = chat.session.rewind(count, scope, chat.stop);
  std::string text;
  for (const UndoReport& undone : report.undone) text += describe_restored("Undid", undone);
  if (report.may_lack_changes)
    text += "Undo keeps 100 tasks, so the changes of older ones may still be there.\n";
  if (!report.undone.empty() && report.undone.back().failed) return text;
  if (scope != RewindScope::conversation && report.undone.empty())
    text += "There was no change to undo.\n";
  if (!report.abandoned.empty()) {
    chat.plan = waiting_plan(chat.session);
    text += fmt::format(
        "The conversation is back before: {}\nIts later part is kept. To return: /resume {}\n",
        one_line(report.prompt, 100), report.abandoned);
  }
  if (!report.undone.empty()) text += "/redo brings back the files of one task at a time.\n";
  for (const JobStatus& job : chat.session.jobs()) {
    if (job.ending.empty())
      text += fmt::format(
          "Job {0} is still running, and what it writes is not undone. /jobs stop {0} stops it.\n",
          job.number);
  }
  if (!report.abandoned.empty() && !chat.plan.empty()) text += kPlanWaits;
  chat.ui.say(text, Tone::plain);
  const bool lacks_mode = report.was_planning && chat.session.status().mode != Mode::plan;
  chat.ui.offer_draft((lacks_mode && !is_command(report.prompt) ? "/plan " : "") + report.prompt);
  return "";
}

std::string choose_rewind(const Conversation& chat) {
  std::vector<Choice> choices;
  for (const RewindPoint& point : chat.session.rewind_points(chat.stop))
    choices.push_back({one_line(point.prompt, 300), changed_paths(point)});
  if (choices.empty()) return "This session has no prompt to go back to.";
  if (!chat.ui.can_pick()) {
    std::string text;
    for (std::size_t i = 0; i < choices.size(); ++i)
      text += fmt::format("{:>3}  {}\n     {}\n", i + 1, choices[i].text, choices[i].detail);
    return text + "Type /rewind and a number. Add `conversation` or `files` to rewind only that.";
  }
  const auto point = chat.ui.pick("Go back to before which prompt?", choices);
  // In the order of RewindScope.
  const auto scope = point ? chat.ui.pick("Before: " + choices[*point].text,
                                          {{"Rewind the conversation and files"},
                                           {"Only the conversation"},
                                           {"Only the files"}})
                           : std::nullopt;
  return point && scope ? rewind_by(chat, *point + 1, static_cast<RewindScope>(*scope))
                        : "Nothing was changed.";
}

}  // namespace

void show_earlier_tasks(const Conversation& chat) {
  const std::vector<RecordedTask>& tasks = chat.session.earlier_tasks();
  for (const RecordedTask& task : tasks) {
    const TaskState& state = task.state;
    chat.ui.say("\n> " + first_lines(task.as_typed(), 5), Tone::plain);
    if (!task.steps.empty())
      chat.ui.say("(" + count_of(task.steps.size(), "call") + ")", Tone::dim);
    if (!is_blank(state.answer))
      chat.ui.say(first_lines(state.answer, &task == &tasks.back() ? 40 : 8), Tone::markdown);
    if (state.status != TaskStatus::done)
      chat.ui.say(fmt::format("({})", name_of(state.status)), Tone::dim);
  }
  chat.plan = waiting_plan(chat.session);
  if (!chat.plan.empty()) chat.ui.say(kPlanWaits, Tone::dim);
}

std::optional<std::string> pick_session(ConversationUi& ui,
                                        const std::vector<SessionSummary>& sessions) {
  std::vector<Choice> choices;
  choices.reserve(sessions.size());
  for (const SessionSummary& session : sessions) choices.push_back(choice_for(session));
  const auto picked = ui.pick("Resume which session?", choices);
  return picked ? std::optional(sessions[*picked].id) : std::nullopt;
}

std::string resume_session(const Conversation& chat, const std::string& argument) {
  constexpr std::size_t kMaxListed = 10;
  Session& session = chat.session;
  std::optional<std::string> id = argument;
  if (argument.empty()) {
    const auto warn = [&](const Event& event) { session.emit(event); };
    std::vector<SessionSummary> others = session_summaries(
        session.configuration(), warn, chat.ui.can_pick() ? SIZE_MAX : kMaxListed);
    std::erase_if(others, [open = session.status().id](const SessionSummary& other) {
      return other.id == open;
    });
    if (others.empty()) return "This workspace has no other session.";
    if (!chat.ui.can_pick()) return session_lines(others) + "Type /resume and a part of an id.";
    id = pick_session(chat.ui, others);
  }
  if (!id) return "";
  session.open(id, chat.stop);
  chat.ui.say(fmt::format("Resumed {}.", session.status().id), Tone::plain);
  show_earlier_tasks(chat);
  return "";
}

std::string fork_session(const Conversation& chat, const std::string& /*argument*/) {
  const std::string original = chat.session.status().id;
  chat.session.fork(chat.stop);
  return fmt::format(
      "This is now a copy, {}. It shares the files with the original.\nTo return: /resume {}",
      chat.session.status().id, original);
}

std::string rewind_session(const Conversation& chat, const std::string& argument) {
  if (argument.empty()) return choose_rewind(chat);
  const auto [number, rest] = split_first_word(argument);
  const std::string part = ascii_lower(rest);
  std::size_t count = 0;
  if (std::from_chars(number.begin(), number.end(), count).ptr != number.end() || count == 0 ||
      !(part.empty() || part == "both" || part == "conversation" || part == "files"))
    throw config_error(
        "Write /rewind and a number from 1. Add `conversation` or `files` to rewind only that.");
  if (part == "files") return rewind_by(chat, count, RewindScope::files);
  return rewind_by(chat, count,
                   part == "conversation" ? RewindScope::conversation : RewindScope::both);
}

}  // namespace tenon::cli
