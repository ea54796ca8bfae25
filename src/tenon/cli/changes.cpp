// `undo`, `redo`, `diff` and `recover`.
#include <charconv>

#include "tenon/app/recordings.hpp"
#include "tenon/cli/invocation.hpp"
#include "tenon/cli/printable.hpp"
#include "tenon/cli/reports.hpp"
#include "tenon/cli/terminal/input.hpp"
#include "tenon/cli/undo_dialog.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

struct OpenHistory {
  explicit OpenHistory(Invocation& invocation)
      : config(invocation.configure(Load::location)),
        history(open_undo_history(config, invocation.quiet_frontend())) {
    if (!config.caution.empty()) invocation.console.note(config.caution);
  }

  /// A path that the user typed is relative to the current folder if that is in the workspace.
  std::string inside(const std::string& typed) const {
    const fs::path& root = config.settings.workspace;
    const auto is_inside = [&](const fs::path& path) {
      return *path.lexically_relative(root).begin() != "..";
    };
    const fs::path here = real_path(".");
    const fs::path whole = ((!here.empty() && is_inside(here) ? here : root) / typed / "")
                               .lexically_normal()
                               .parent_path();
    const fs::path real =
        is_inside(whole) ? whole : real_path(whole.parent_path()) / whole.filename();
    if (real.is_absolute() && is_inside(real)) return real.lexically_relative(root);
    for (const std::string& added : history->added_folders()) {
      if (is_beneath(real, added)) return real;
    }
    throw config_error("{} is outside the workspace.", typed);
  }

  Configuration config;
  std::shared_ptr<UndoHistory> history;
};

/// A script that redirects the input is not asked, even if it was started from a terminal.
bool can_ask(Invocation& invocation) {
  return input_is_terminal() && invocation.questioner.has_terminal();
}

void list_tasks(Invocation& invocation, const OpenHistory& open) {
  const std::vector<UndoableTask> tasks = open.history->tasks(invocation.stop());
  if (!open.config.settings.json) return invocation.console.out(describe_tasks(tasks));
  Json listing = Json::array();
  for (const UndoableTask& task : tasks)
    listing.push_back({{"goal", task.goal},
                       {"session", task.session},
                       {"time", task.time},
                       {"paths", task.paths}});
  invocation.console.out_json(listing);
}

void list_replaced(Invocation& invocation, const OpenHistory& open) {
  Json listing = Json::array();
  std::string text;
  for (const ReplacedPath& replaced : open.history->replaced()) {
    listing.push_back(
        {{"path", replaced.path}, {"time", replaced.time}, {"version", replaced.version}});
    text +=
        fmt::format("{}  {}{}\n", time_of_day(replaced.time),
                    replace_all(printable(replaced.path), "\n", "\\n"),
                    replaced.version > 1 ? fmt::format("  (version {})", replaced.version) : "");
  }
  if (open.config.settings.json) return invocation.console.out_json(listing);
  invocation.console.out(text);
  invocation.console.note(text.empty() ? "Undo has replaced nothing here in the last 30 days."
                                       : "`tenon recover PATH [VERSION]` puts one back.");
}

}  // namespace

int undo(Invocation& invocation) {
  const OpenHistory open(invocation);
  if (invocation.arguments.lists) {
    list_tasks(invocation, open);
    return kExitDone;
  }
  UndoRequest request;
  for (const std::string& path : invocation.arguments.kept_paths)
    request.kept_paths.push_back(open.inside(path));
  const auto reply_to = [&](const std::string& question) {
    return invocation.questioner.reply_to(question, invocation.stop());
  };
  if (open.config.settings.yes) {
    request.confirm = [&](const UndoPlan& plan) {
      for (const std::string& caution : plan.cautions) invocation.console.note(caution);
      return std::vector<std::string>();
    };
  } else if (can_ask(invocation)) {
    request.confirm = [&](const UndoPlan& plan) { return ask_about(plan, reply_to); };
  }
  const auto print = [&](const std::string& text) { invocation.console.out(text); };
  return undo_tasks(*open.history, request, invocation.operand(0), print, invocation.stop())
             ? kExitDone
             : kExitFailed;
}

int redo(Invocation& invocation) {
  if (invocation.arguments.lists || !invocation.arguments.kept_paths.empty())
    throw config_error("--list and --keep work only with `tenon undo`.");
  const auto report = OpenHistory(invocation).history->redo("", invocation.stop());
  report ? invocation.console.out(describe_redo(report))
         : invocation.console.note(describe_redo(report));
  return report && !report->failed ? kExitDone : kExitFailed;
}

int diff(Invocation& invocation) {
  // A program such as `patch` needs the files' own bytes, so the user's setting does not apply.
  if (!invocation.console.out_is_terminal())
    invocation.arguments.sources.flags.try_emplace("encoding", SettingValue{{"UTF-8"}, "the pipe"});
  const auto print = [&](std::string_view text) { invocation.console.out(text); };
  invocation.console.note(
      diff_caption(OpenHistory(invocation).history->diff("", print, invocation.stop())));
  return kExitDone;
}

int recover(Invocation& invocation) {
  const OpenHistory open(invocation);
  if (invocation.operand(0).empty()) {
    list_replaced(invocation, open);
    return kExitDone;
  }
  const std::string number = invocation.operand(1).empty() ? "1" : invocation.operand(1);
  std::size_t version = 0;
  if (std::from_chars(number.data(), number.data() + number.size(), version).ptr !=
          number.data() + number.size() ||
      version == 0)
    throw config_error("\"{}\" is not a version. `tenon recover` lists them.",
                       abbreviate(number, 40));
  const UndoReport report = open.history->recover(
      open.inside(invocation.operand(0)), version,
      open.config.settings.yes || !can_ask(invocation) ? nullptr : invocation.frontend().confirm,
      invocation.stop());
  if (!report.cancelled && report.restored.empty() && report.skipped.empty())
    throw task_error(ErrorKind::storage,
                     "Undo has kept no such version of {}. `tenon recover` lists what there is.",
                     invocation.operand(0));
  invocation.console.out(describe_restored("Recovered", report));
  return report.cancelled || !report.skipped.empty() ? kExitFailed : kExitDone;
}

}  // namespace tenon::cli
