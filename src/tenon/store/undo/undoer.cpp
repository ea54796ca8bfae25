#include "tenon/store/undo/undoer.hpp"

#include <algorithm>

#include "tenon/core/make_error.hpp"

namespace tenon {
namespace {

using StoredFolders = std::vector<UndoFolder*>;

struct TaskPart {
  FolderUndoer* undoer;
  StoredTask task;
};

struct WorkPart {
  FolderUndoer* undoer;
  UndoWork work;
};

using WholeTask = std::vector<TaskPart>;
using WholeWork = std::vector<WorkPart>;

bool is_same_task(const StoredTask& one, const StoredTask& other) {
  return !one.label.empty() && one.label == other.label;
}

std::string key_of(const StoredTask& task) {
  return task.label.empty() ? fmt::format("#{}", task.id) : task.label;
}

bool is_of(const StoredTask& task, const std::string& session) {
  return !session.empty() && task.session == session;
}

/// In the workspace's order. A task that changed only added folders is placed by its time.
std::vector<WholeTask> tasks_to_undo(const StoredFolders& folders, const std::string& session) {
  const auto rank = [&](const StoredTask& task) {
    return std::pair(is_of(task, session), task.started);
  };
  std::vector<WholeTask> all;
  for (UndoFolder* folder : folders) {
    for (StoredTask& task : folder->manager.store().tasks_to_undo(session)) {
      auto whole = std::ranges::find_if(all, [&](const WholeTask& parts) {
        return parts.back().undoer != &folder->undoer && is_same_task(parts.back().task, task);
      });
      if (whole == all.end()) {
        const auto is_older = [&](const WholeTask& parts) {
          return folder != folders.front() && rank(parts.front().task) < rank(task);
        };
        whole = all.emplace(std::ranges::find_if(all, is_older));
      }
      whole->push_back({&folder->undoer, std::move(task)});
    }
  }
  return all;
}

std::vector<Fd> lock_all(const StoredFolders& folders, const std::stop_token& stop) {
  std::vector<Fd> locks;
  locks.reserve(folders.size());
  for (UndoFolder* folder : folders) locks.push_back(folder->undoer.lock_for_restoring(stop));
  return locks;
}

void add_to_report(UndoReport& whole, UndoReport part) {
  std::ranges::move(part.restored, std::back_inserter(whole.restored));
  std::ranges::move(part.skipped, std::back_inserter(whole.skipped));
  whole.failed = whole.failed || part.failed;
  whole.cancelled = whole.cancelled || part.cancelled;
  whole.can_retry = whole.can_retry || part.can_retry;
}

UndoReport apply_all(const WholeWork& parts, bool is_undo, const std::stop_token& stop) {
  UndoReport report{parts.front().work.task.goal};
  for (const auto& [undoer, work] : parts)
    add_to_report(report, undoer->apply(work, is_undo, stop));
  return report;
}

UndoPlan plan_for(const WholeWork& parts, const std::string& session) {
  const StoredTask& task = parts.front().work.task;
  UndoPlan plan{task.goal};
  plan.is_other_session = !session.empty() && task.session != session;
  if (plan.is_other_session) {
    plan.cautions.push_back(fmt::format(
        "This session has nothing more to undo. This task is from {}.",
        task.session.empty() ? "outside any session" : "another session, " + task.session));
  }
  for (const auto& [undoer, work] : parts) undoer->add_to_plan(plan, work);
  return plan;
}

/// Returns nothing if the work turns out to be no reason to stop at this task.
std::optional<UndoReport> confirm_and_undo(WholeWork& parts, const UndoRequest& request,
                                           const std::stop_token& stop) {
  const UndoPlan plan = plan_for(parts, request.session);
  const bool is_plain =
      plan.cautions.empty() && std::ranges::all_of(parts, &UndoWork::is_plain, &WorkPart::work);
  UndoReport cancelled{.goal = plan.goal, .cancelled = true};
  if (request.confirm && !is_plain) {
    const auto kept = request.confirm(plan);
    if (!kept) return cancelled;
    for (auto& [undoer, work] : parts) undoer->keep(work, *kept, request.kept_reason);
    return apply_all(parts, true, stop);
  }
  cancelled.cautions = plan.cautions;
  if (plan.is_other_session) return cancelled;
  UndoReport report = apply_all(parts, true, stop);
  report.cautions = plan.cautions;
  return parts.front().work.task.is_retry() && report.restored.empty() ? std::nullopt
                                                                       : std::optional(report);
}

/// A misspelt path would leave the intended one unprotected.
void require_known(const StoredFolders& folders, const std::string& path) {
  if (std::ranges::none_of(folders, [&](UndoFolder* folder) { return folder->undoer.knows(path); }))
    throw config_error("{} can't be kept: there is no such path, and no task has changed it.",
                       path);
}

}  // namespace

std::vector<UndoFolder*> Undoer::stored_folders() {
  StoredFolders found;
  for (UndoFolder& folder : folders_.all()) {
    if (folder.undoer.has_store()) found.push_back(&folder);
  }
  return found;
}

std::optional<UndoReport> Undoer::undo(const UndoRequest& request, const std::stop_token& stop) {
  const StoredFolders folders = stored_folders();
  if (folders.empty()) return std::nullopt;
  const std::vector<Fd> locks = lock_all(folders, stop);
  for (const std::string& path : request.kept_paths) require_known(folders, path);
  std::optional<UndoReport> of_caches;
  for (const WholeTask& whole : tasks_to_undo(folders, request.session)) {
    if (!request.task.empty() && key_of(whole.front().task) != request.task) continue;
    WholeWork parts;
    for (const auto& [undoer, task] : whole) {
      std::optional<UndoWork> work = undoer->undo_work(task, static_cast<bool>(request.confirm));
      if (!work) continue;
      if (!request.kept_paths.empty()) undoer->keep(*work, request.kept_paths, request.kept_reason);
      parts.push_back({undoer, std::move(*work)});
    }
    if (parts.empty()) continue;
    if (std::ranges::all_of(parts, &UndoWork::is_only_caches, &WorkPart::work)) {
      of_caches = apply_all(parts, true, stop);  // A test run must not use up an undo.
    } else if (auto report = confirm_and_undo(parts, request, stop)) {
      for (const fs::path& root : folders_.missing_from(whole.front().task.label))
        report->skipped.push_back(root.string() +
                                  ": the folder was moved or removed. Put it back, and undo again");
      return report;
    }
  }
  return of_caches;
}

std::optional<UndoReport> Undoer::redo(const std::string& session, const std::stop_token& stop) {
  const StoredFolders folders = stored_folders();
  const std::vector<Fd> locks = lock_all(folders, stop);
  WholeTask candidates;
  for (UndoFolder* folder : folders) {
    if (auto task = folder->manager.store().task_to_redo(session))
      candidates.push_back({&folder->undoer, std::move(*task)});
  }
  if (candidates.empty()) return std::nullopt;
  const TaskPart latest = std::ranges::max(candidates, {}, [&](const TaskPart& part) {
    return std::pair(is_of(part.task, session), part.task.restored);
  });
  WholeWork parts;
  for (const auto& [undoer, task] : candidates) {
    if (undoer == latest.undoer || is_same_task(task, latest.task))
      parts.push_back({undoer, undoer->redo_work(task)});
  }
  return apply_all(parts, false, stop);
}

std::optional<std::string> Undoer::diff(const std::string& session, const DiffSink& print,
                                        const std::stop_token& stop) {
  const StoredFolders folders = stored_folders();
  for (UndoFolder* folder : folders) folder->manager.settle(stop);
  for (const WholeTask& whole : tasks_to_undo(folders, session)) {
    bool has_printed = false;
    for (const auto& [undoer, task] : whole)
      has_printed = undoer->print_diff(task, encoding_, print, stop) || has_printed;
    if (has_printed) return whole.front().task.goal;
  }
  return std::nullopt;
}

std::vector<UndoableTask> Undoer::tasks(const std::stop_token& stop) {
  const StoredFolders folders = stored_folders();
  for (UndoFolder* folder : folders) folder->manager.settle(stop);
  std::vector<UndoableTask> found;
  for (const WholeTask& whole : tasks_to_undo(folders, "")) {
    const StoredTask& first = whole.front().task;
    UndoableTask listed{first.goal, first.session,    first.started / 1'000'000'000,
                        0,          first.is_retry(), key_of(first)};
    for (const auto& [undoer, task] : whole) undoer->add_changes_to(listed, task);
    if (listed.paths > 0) found.push_back(std::move(listed));
  }
  return found;
}

bool Undoer::may_have_dropped(std::int64_t time) {
  return std::ranges::any_of(stored_folders(), [&](UndoFolder* folder) {
    return folder->manager.store().may_have_dropped((time + 1) * 1'000'000'000);
  });
}

std::vector<ReplacedPath> Undoer::replaced() {
  std::vector<ReplacedPath> found;
  for (UndoFolder* folder : stored_folders())
    std::ranges::move(folder->undoer.replaced(), std::back_inserter(found));
  std::ranges::stable_sort(found, std::greater(), &ReplacedPath::time);
  return found;
}

UndoReport Undoer::recover(const std::string& path, std::size_t version,
                           const std::function<bool(const std::string&)>& confirm,
                           const std::stop_token& stop) {
  UndoReport report{path};
  for (UndoFolder* folder : stored_folders())
    add_to_report(report, folder->undoer.recover(path, version, confirm, stop));
  return report;
}

TaskChanges Undoer::latest_changes() {
  TaskChanges all;
  for (UndoFolder* folder : stored_folders()) {
    TaskChanges part = folder->undoer.latest_changes();
    all.files += part.files;
    std::ranges::move(part.uncopied_folders, std::back_inserter(all.uncopied_folders));
  }
  return all;
}

std::vector<std::string> Undoer::added_folders() {
  std::vector<std::string> roots;
  for (UndoFolder* folder : stored_folders()) {
    if (folder != &folders_.workspace()) roots.push_back(folder->tree.root());
  }
  return roots;
}

}  // namespace tenon
