// Rewinding and forking. Both go on in a copy of the session's file, so the original keeps all that
// it had, and can be shown and resumed like any other session.

#include <algorithm>
#include <ctime>

#include "tenon/app/prompt_builder.hpp"
#include "tenon/app/session_parts.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/store/read_recording.hpp"
#include "tenon/store/session_folder.hpp"

namespace tenon {
namespace {

std::int64_t seconds_of(const std::string& utc_time) {
  std::tm parts{};
  return ::strptime(utc_time.c_str(), "%Y-%m-%dT%H:%M:%SZ", &parts) == nullptr ? 0
                                                                               : ::timegm(&parts);
}

bool mentions_any(const RecordedTask& task, const std::vector<std::string>& paths) {
  return std::ranges::any_of(task.steps, [&](const RecordedStep& step) {
    return std::ranges::any_of(
        paths, [&](const std::string& path) { return contains(step.call.arguments, path); });
  });
}

/// The index of the task that made these changes, below `end`. Version 1 stored no common id, so
/// there the goal decides, and between equal goals the paths.
std::optional<std::size_t> origin_of(const UndoableTask& changes, const Recording& recording,
                                     std::size_t end) {
  const std::vector<RecordedTask>& tasks = recording.tasks;
  const auto named = std::ranges::find(tasks, changes.key, &RecordedTask::id);
  if (named != tasks.end()) return static_cast<std::size_t>(named - tasks.begin());
  if (!changes.is_of_version_1() || (changes.session != recording.id &&
                                     std::ranges::count(recording.ancestors, changes.session) == 0))
    return std::nullopt;
  std::optional<std::size_t> found;
  for (std::size_t i = end; i-- > 0;) {
    if (!tasks[i].id.empty() || tasks[i].state.goal != changes.goal || tasks[i].steps.empty())
      continue;
    if (mentions_any(tasks[i], changes.some_paths)) return i;
    found = found.value_or(i);
  }
  return found;
}

/// What undo could revert, and where in the session each part belongs.
struct ChangeAt {
  UndoableTask changes;
  std::size_t task;
  bool is_abandoned;  ///< It is from a branch that began after that task.
};

/// The latest comes first.
std::vector<ChangeAt> changes_in(const Recording& recording, UndoHistory& history,
                                 const std::stop_token& stop) {
  std::vector<ChangeAt> found;
  std::size_t end = recording.tasks.size();
  for (UndoableTask& changes : history.tasks(stop)) {
    const auto parent = std::ranges::find_if(recording.tasks, [&](const RecordedTask& task) {
      return std::ranges::count(task.abandoned_changes, changes.key) > 0;
    });
    if (parent != recording.tasks.end()) {
      found.push_back(
          {std::move(changes), static_cast<std::size_t>(parent - recording.tasks.begin()), true});
    } else if (const auto task = origin_of(changes, recording, end)) {
      if (changes.is_of_version_1()) end = *task;
      found.push_back({std::move(changes), *task, false});
    }
  }
  return found;
}

/// What was attached to a prompt comes just before it.
std::int64_t first_entry_of(const RecordedTask& task, const Recording& recording) {
  auto entry = std::ranges::find(recording.entries, task.prompt_number, &Entry::number);
  if (entry == recording.entries.end())
    throw Error(ErrorKind::storage, "The record of that prompt is damaged. Choose another one.");
  while (entry != recording.entries.begin() && is_part_of_prompt(entry[-1])) --entry;
  return entry == recording.entries.begin() + 1 ? 1 : entry->number;  // The preamble is made again.
}

/// With the tasks that were undone, since a redo would bring their changes back.
SessionCopy copy_before(std::size_t first, const Recording& recording,
                        const std::vector<ChangeAt>& changes) {
  SessionCopy copy{first_entry_of(recording.tasks[first], recording)};
  for (const RecordedTask& task : std::span(recording.tasks).subspan(first)) {
    if (!task.id.empty()) copy.abandoned_changes.push_back(task.id);
    std::ranges::copy(task.abandoned_changes, std::back_inserter(copy.abandoned_changes));
  }
  for (const ChangeAt& one : changes) {
    if (one.changes.is_of_version_1()) copy.abandoned_changes.push_back(one.changes.key);
  }
  return copy;
}

}  // namespace

Recording Session::Parts::stored() const {
  return path_exists(file->path()) ? read_recording(file->path(), {}) : Recording{file->id()};
}

std::string Session::Parts::copy_of(const fs::path& source, const Recording& recording,
                                    const SessionCopy& copy) const {
  const fs::path target = SessionFolder(source.parent_path()).make_room(source);
  copy_session(source, recording, copy, target, *config.redactor);
  return target.stem();
}

std::vector<RewindPoint> Session::rewind_points(const std::stop_token& stop) {
  const Recording recording = parts_->stored();
  std::vector<RewindPoint> points;
  for (const RecordedTask& task : recording.tasks) points.push_back({task.as_typed()});
  for (const ChangeAt& one : changes_in(recording, changes(), stop)) {
    if (one.is_abandoned) continue;
    points[one.task].path_count += one.changes.paths;
    std::ranges::copy(one.changes.some_paths, std::back_inserter(points[one.task].some_paths));
  }
  std::ranges::reverse(points);
  return points;
}

RewindReport Session::rewind(std::size_t count, RewindScope scope, const std::stop_token& stop) {
  const Recording recording = parts_->stored();
  if (count == 0 || count > recording.tasks.size())
    throw config_error("This session has {} to go back to.",
                       count_of(recording.tasks.size(), "prompt"));
  const std::size_t first = recording.tasks.size() - count;
  std::vector<ChangeAt> later = changes_in(recording, changes(), stop);
  std::erase_if(later, [&](const ChangeAt& one) { return one.task < first; });
  const auto copy = scope == RewindScope::files
                        ? std::nullopt
                        : std::optional(copy_before(first, recording, later));
  RewindReport report{recording.tasks[first].as_typed()};
  report.was_planning = recording.tasks[first].was_planning;
  if (scope != RewindScope::conversation) {
    report.may_lack_changes =
        changes().may_have_dropped(seconds_of(recording.tasks[first].started));
    for (const ChangeAt& one : later) {
      if (auto undone = changes().undo({.task = one.changes.key}, stop))
        report.undone.push_back(std::move(*undone));
      if (!report.undone.empty() && report.undone.back().failed) return report;
    }
  }
  if (!copy) return report;
  report.abandoned = recording.id;
  parts_->switch_to(parts_->copy_of(parts_->file->path(), recording, *copy), true, stop);
  parts_->workspace->undo.hand_over(recording.id, parts_->file->id(), false);
  const bool are_files_back =
      scope == RewindScope::both &&
      std::ranges::all_of(report.undone, [](const UndoReport& one) { return one.skipped.empty(); });
  if (!are_files_back && !later.empty())
    parts_->briefing->hold(
        "(Files have changed in a part of this conversation that the user has removed. Read files "
        "again before you rely on them.)");
  return report;
}

void Session::fork(const std::stop_token& stop) {
  if (!path_exists(parts_->file->path()))
    throw config_error("This session has nothing to copy yet.");
  const Recording recording = parts_->stored();
  parts_->switch_to(parts_->copy_of(parts_->file->path(), recording, {}), true, stop);
  parts_->workspace->undo.hand_over(recording.id, parts_->file->id(), true);
}

}  // namespace tenon
