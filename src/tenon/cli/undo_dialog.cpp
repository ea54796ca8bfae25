#include "tenon/cli/undo_dialog.hpp"

#include <algorithm>
#include <charconv>

#include "tenon/cli/printable.hpp"
#include "tenon/cli/reports.hpp"
#include "tenon/cli/terminal/input.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

constexpr std::size_t kMaxListed = 200;

/// A name may contain a line end, which must not start a line of the report.
std::string shown(const std::string& line) { return replace_all(printable(line), "\n", "\\n"); }

std::size_t number_in(std::string_view word) {
  std::size_t number = 0;
  return std::from_chars(word.begin(), word.end(), number).ptr == word.end() ? number : 0;
}

/// Returns nothing unless each word is a step's number or a path.
std::optional<std::vector<std::string>> paths_in(const std::string& reply, const UndoPlan& plan) {
  const auto is_path = [&](std::string_view word) {
    return std::ranges::any_of(plan.steps, [&](auto& step) {
      return (step.path + "/").starts_with(std::string(word) + "/");
    });
  };
  if (number_in(reply) == 0 && is_path(reply)) return std::vector{reply};
  std::vector<std::string> paths;
  const std::string words = replace_all(replace_all(reply, ",", " "), "，", " ");
  for (std::string_view word : split(words, ' ')) {
    if (word.ends_with('/')) word.remove_suffix(1);
    const std::size_t number = number_in(word);
    if (number > 0 && number <= plan.steps.size()) {
      paths.push_back(plan.steps[number - 1].path);
    } else if (is_path(word)) {
      paths.emplace_back(word);
    } else if (!word.empty()) {
      return std::nullopt;
    }
  }
  return paths;
}

}  // namespace

std::string describe_plan(const UndoPlan& plan) {
  std::string text = fmt::format("To undo \"{}\", tenon will:\n", one_line(plan.goal, 200));
  for (std::size_t i = 0; i < std::min(plan.steps.size(), kMaxListed); ++i)
    text += fmt::format("{:>4}  {}\n", i + 1, shown(plan.steps[i].description));
  if (plan.steps.size() > kMaxListed)
    text += fmt::format("      and {} more, which `tenon diff` lists\n",
                        plan.steps.size() - kMaxListed);
  for (const std::string& caution : plan.cautions) text += caution + "\n";
  return text;
}

std::optional<std::vector<std::string>> ask_about(
    const UndoPlan& plan, const std::function<std::string(const std::string&)>& reply_to) {
  std::string question =
      describe_plan(plan) + "To keep some paths as they are, type their numbers or names.\nUndo?";
  while (true) {
    const Answer answer = answer_in(reply_to(question));
    if (answer.choice == Answer::yes) return std::vector<std::string>();
    if (answer.words.empty()) return std::nullopt;
    if (auto paths = paths_in(answer.words, plan); paths && !paths->empty()) return paths;
    question = "Type y, n, or numbers or paths from the list, with spaces between them. Undo?";
  }
}

std::string describe_restored(std::string_view verb, const UndoReport& report) {
  std::string text = report.cancelled ? "Nothing was changed.\n"
                                      : fmt::format("{}: {}\n", verb, one_line(report.goal, 200));
  for (const std::string& line : report.restored) text += fmt::format("  {}\n", shown(line));
  for (const std::string& line : report.skipped)
    text += fmt::format("  left alone {}\n", shown(line));
  for (const std::string& caution : report.cautions) text += caution + "\n";
  return report.failed ? text + "It is not finished. Free some disk space, and run it again.\n"
                       : text;
}

bool undo_tasks(UndoHistory& history, const UndoRequest& request, const std::string& count,
                const std::function<void(const std::string&)>& print, const std::stop_token& stop) {
  const std::size_t wanted = count.empty() ? 1 : number_in(count);
  if (wanted == 0)
    throw config_error("\"{}\" is not a number of tasks. Write a whole number from 1.",
                       abbreviate(count, 40));
  for (std::size_t done = 0; done < wanted; ++done) {
    const std::optional<UndoReport> report = history.undo(request, stop);
    if (!report)
      throw task_error(ErrorKind::storage, "There is nothing {}to undo in this workspace.",
                       done == 0 ? "" : "more ");
    std::string text = describe_restored("Undid", *report);
    if (report->cancelled && !report->cautions.empty()) text += "To undo it, run `tenon undo`.\n";
    if (!report->cancelled && report->restored.empty())
      text += report->can_retry ? "No file was changed. If its files return to what the task left, "
                                  "the next undo tries again.\n"
                                : "No file was changed.\n";
    print(text);
    if (report->cancelled || report->failed) return false;
  }
  return true;
}

std::string describe_tasks(const std::vector<UndoableTask>& tasks) {
  std::string text;
  for (const UndoableTask& task : tasks) {
    text += fmt::format("{:>3}  {:<16}  {:<22}  {:<9}  {}{}\n", &task - tasks.data() + 1,
                        time_of_day(task.time), task.session, count_of(task.paths, "path"),
                        one_line(task.goal, 80), task.is_retry ? " (left alone before)" : "");
  }
  return text.empty() ? "There is nothing to undo in this workspace.\n" : text;
}

std::string diff_caption(const std::optional<std::string>& goal) {
  return goal ? "These are the changes of: " + one_line(*goal, 200)
              : "No task has changes in this workspace.";
}

std::string describe_redo(const std::optional<UndoReport>& report) {
  return report ? describe_restored("Redid", *report)
                : "There is nothing to redo in this workspace.\n";
}

}  // namespace tenon::cli
