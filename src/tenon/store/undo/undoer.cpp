#include "tenon/store/undo/undoer.hpp"

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/store/undo/change_diff.hpp"
#include "tenon/store/undo/exclusions.hpp"

namespace tenon {
namespace {

using Kind = FileState::Kind;

constexpr const char* kKept = "you chose to keep it";

bool is_retry(const StoredTask& task) {
  return task.status == StoredTask::Status::undone || task.status == StoredTask::Status::dormant;
}

bool has_content(const FileState& state) {
  return state.kind == Kind::file || state.kind == Kind::link || state.is_unstored();
}

bool is_cache_change(const Change& change) {
  return is_cache(change.path) && (change.before.is_unstored() || change.after.is_unstored());
}

bool are_all_caches(const std::vector<Change>& changes) {
  return std::ranges::all_of(changes, is_cache_change);
}

std::string note_for_model(bool is_undo, const UndoReport& report) {
  std::string note =
      fmt::format("(The user {} the changes of the task \"{}\": {}.", is_undo ? "undid" : "redid",
                  abbreviate(report.goal, 200), first_few(report.restored, 20));
  if (!report.skipped.empty()) note += " Not changed: " + first_few(report.skipped, 10) + ".";
  return make_valid_utf8(note + " Read files again before you rely on them.)");
}

UndoReport report_of(const std::string& goal, const std::vector<Change>& changes,
                     const RestoreResult& result) {
  UndoReport report{.goal = goal, .failed = result.failed};
  std::vector<Change> restored;
  std::vector<Change> skipped;
  for (const Change& change : changes) {
    if (is_cache_change(change) && !change.uncopied_folder.empty()) continue;
    if (result.restored.contains(change.path.text)) restored.push_back(change);
    if (result.skipped.contains(change.path.text)) skipped.push_back(change);
  }
  report.restored = summarised(restored, 5, [](const Change& change) {
    return (change.after.exists() ? "restored " : "removed ") + change.path.text;
  });
  report.skipped = summarised(skipped, 5, [&](const Change& change) {
    return change.path.text + ": " + result.skipped.at(change.path.text);
  });
  return report;
}

UndoPlan::Step step_for(const Change& change) {
  constexpr std::array kRemarks = {"", " (changed while a command ran)",
                                   " (changed while two sessions ran commands)",
                                   " (may be another session's)", ""};
  return {change.path.text,
          fmt::format("{} {}{}", change.after.exists() ? "restore" : "remove", change.path.text,
                      kRemarks.at(static_cast<std::size_t>(change.origin)))};
}

}  // namespace

Fd Undoer::lock_for_restoring(const std::stop_token& stop) {
  std::optional<Fd> lock = try_lock(manager_.folder() / "undoing");
  if (!lock)
    throw Error(ErrorKind::storage, "Another undo or redo is running. Wait for it to finish.");
  if (!manager_.settle(stop))
    throw Error(ErrorKind::storage,
                "A task is changing this workspace right now. Wait for it to finish.");
  return std::move(*lock);
}

void Undoer::find_ready(Work& work) const {
  work.excluded.merge(paths_in_use(workspace_, work.changes));
  std::set<std::string_view> broken_databases;
  for (const Change& change : work.changes) {
    FileState now = change.before;
    try {
      now = current_state(workspace_, change);
    } catch (const std::system_error&) {  // Its folder is unreadable until that is restored.
    }
    if (now.is_same(change.after) || work.excluded.contains(change.path.text)) continue;
    if (change.shared || now != change.before) {
      broken_databases.insert(database_of(change.path.text));
    } else if (!change.after.is_unstored() || change.uncopied_folder.empty()) {
      work.ready.push_back(change);
    }
  }
  // A journal that does not match its database would damage it.
  std::erase_if(work.ready, [&](const Change& change) {
    return broken_databases.contains(database_of(change.path.text)) &&
           work.excluded.emplace(change.path.text, "another file of its database has changed since")
               .second;
  });
}

/// Returns nothing for a task that was undone, unless a pending file can be restored now.
std::optional<Undoer::Work> Undoer::undo_work(const StoredTask& task, bool can_ask) {
  Work work{task, manager_.store().changes(task.id)};
  std::erase_if(work.changes,
                [&](const Change& change) { return is_retry(task) && !change.is_pending; });
  for (Change& change : work.changes) {
    std::swap(change.before, change.after);
    if (change.origin == Origin::overlap_other)
      work.excluded[change.path.text] = "its name is in another session's command";
    if (change.origin == Origin::overlap && !can_ask)
      work.excluded[change.path.text] = "it may be another session's; `tenon undo --yes` undoes it";
  }
  find_ready(work);
  const auto is_restorable = [](const Change& change) {
    return !is_cache_change(change) && change.before.kind != Kind::folder &&
           change.before.kind != Kind::unstored_folder && !change.after.is_unstored();
  };
  return is_retry(task) && std::ranges::none_of(work.ready, is_restorable) ? std::nullopt
                                                                           : std::optional(work);
}

UndoPlan Undoer::plan_for(const Work& work, const std::string& session) const {
  UndoPlan plan{work.task.goal};
  std::set<std::string> folders;
  for (const Change& change : work.ready) {
    if (is_cache_change(change)) continue;
    if (change.uncopied_folder.empty()) {
      plan.steps.push_back(step_for(change));
    } else if (folders.insert(change.uncopied_folder).second) {
      plan.steps.push_back(
          {change.uncopied_folder, "remove what is new in " + change.uncopied_folder});
    }
  }
  plan.is_other_session = !session.empty() && work.task.session != session;
  if (plan.is_other_session) {
    plan.cautions.push_back(
        fmt::format("This session has nothing more to undo. This task is from {}.",
                    work.task.session.empty() ? "outside any session"
                                              : "another session, " + work.task.session));
  }
  if (work.task.started != 0 && has_commit_since(workspace_, work.ready, work.task.started))
    plan.cautions.emplace_back(
        "The repository has a new commit since this task began. Undo changes only the files, and "
        "the commit stays.");
  if (std::ranges::any_of(work.changes,
                          [](auto& change) { return change.origin > Origin::command; }))
    plan.cautions.emplace_back(
        "Another session ran a command at the same time, and tenon can't be sure which of them "
        "changed some paths.");
  return plan;
}

void Undoer::Work::keep(const std::vector<std::string>& paths) {
  const auto is_kept = [&](const Change& change) {
    return std::ranges::any_of(paths, [&](const std::string& path) {
      return change.path.is_within({path}) || database_of(change.path.text) == database_of(path) ||
             (change.before.kind == Kind::unstored_folder &&
              InsidePath{path}.is_within(change.path));
    });
  };
  for (const Change& change : changes) {
    if (is_kept(change)) excluded[change.path.text] = kKept;
  }
  std::erase_if(ready, is_kept);
}

/// A misspelt path would leave the intended one unprotected.
void Undoer::require_known(const std::string& path) {
  if (!status_if_reachable(workspace_, {path}) && !manager_.store().has_changes_within({path}))
    throw config_error("{} can't be kept: there is no such path, and no task has changed it.",
                       path);
}

/// Returns nothing if the work turns out to be no reason to stop at this task.
std::optional<UndoReport> Undoer::confirm_and_undo(Work& work, const UndoRequest& request,
                                                   const std::stop_token& stop) {
  const UndoPlan plan = plan_for(work, request.session);
  const bool is_plain = plan.cautions.empty() && std::ranges::all_of(work.ready, [](auto& change) {
                          return change.origin == Origin::file_tool || is_cache_change(change);
                        });
  UndoReport cancelled{.goal = work.task.goal, .cancelled = true};
  if (request.confirm && !is_plain) {
    const auto kept = request.confirm(plan);
    if (!kept) return cancelled;
    work.keep(*kept);
    work.excluded.merge(paths_in_use(workspace_, work.changes));  // Time has passed.
    return apply(work, true, stop);
  }
  cancelled.cautions = plan.cautions;
  if (plan.is_other_session) return cancelled;
  UndoReport report = apply(work, true, stop);
  report.cautions = plan.cautions;
  return is_retry(work.task) && report.restored.empty() ? std::nullopt : std::optional(report);
}

std::optional<UndoReport> Undoer::undo(const UndoRequest& request, const std::stop_token& stop) {
  if (!has_store()) return std::nullopt;
  const Fd lock = lock_for_restoring(stop);
  for (const std::string& path : request.kept_paths) require_known(path);
  std::optional<UndoReport> of_caches;
  for (const StoredTask& task : manager_.store().tasks_to_undo(request.session)) {
    std::optional<Work> work = undo_work(task, static_cast<bool>(request.confirm));
    if (!work) continue;
    work->keep(request.kept_paths);
    if (are_all_caches(work->changes)) {  // A test run must not use up an undo.
      of_caches = apply(*work, true, stop);
    } else if (auto report = confirm_and_undo(*work, request, stop)) {
      return report;
    }
  }
  return of_caches;
}

std::optional<UndoReport> Undoer::redo(const std::string& session, const std::stop_token& stop) {
  if (!has_store()) return std::nullopt;
  const Fd lock = lock_for_restoring(stop);
  const std::optional<StoredTask> task = manager_.store().task_to_redo(session);
  if (!task) return std::nullopt;
  Work work{*task, manager_.store().changes(task->id)};
  std::erase_if(work.changes, [&](const Change& change) {
    return change.is_pending && task->status != StoredTask::Status::partial;
  });
  find_ready(work);
  return apply(work, false, stop);
}

UndoReport Undoer::apply(const Work& work, bool is_undo, const std::stop_token& stop) {
  UndoStore& store = manager_.store();
  ReplacedFiles replaced = replaced_files();
  std::map<std::string, std::int64_t> announced;
  manager_.transact(stop, Durability::on_disk, [&] {
    if (!store.open_actions().empty())
      throw Error(ErrorKind::storage,
                  "A task is changing this workspace right now. Wait for it to finish.");
    store.begin_restore(work.task.id, manager_.file_time_now());
    for (const Change& change : work.changes) {
      if (has_content(change.before))
        announced[change.path.text] = replaced.announce(change.path, change.before);
    }
  });
  UndoReport report;
  manager_.transact(stop, Durability::on_disk, [&] {
    const RestoreJob job{workspace_,
                         store,
                         replaced,
                         rewrites_,
                         work.excluded,
                         work.task.status == StoredTask::Status::partial,
                         is_undo ? work.task.ended : work.task.restored};
    const RestoreResult result = restore(job, work.changes);
    for (const auto& [path, id] : announced) {
      if (!result.restored.contains(path)) replaced.withdraw(id);
    }
    record_result(work, result, is_undo);
    report = report_of(work.task.goal, work.changes, result);
    report.can_retry = std::ranges::any_of(store.changes(work.task.id), [](const Change& change) {
      return change.is_pending && !change.before.is_unstored() &&
             change.after.kind != Kind::unstored_folder;
    });
    if (!report.restored.empty())
      store.add_note(work.task.session, note_for_model(is_undo, report));
  });
  return report;
}

void Undoer::record_result(const Work& work, const RestoreResult& result, bool is_undo) {
  UndoStore& store = manager_.store();
  const StoredTask& task = work.task;
  if (result.failed) return;
  store.set_status(task.id, is_undo ? StoredTask::Status::undone : StoredTask::Status::applied);
  if (!is_undo)
    store.set_end(
        task.id,
        std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count());
  std::set<std::string_view> tried;
  for (const Change& change : work.ready) tried.insert(change.path.text);
  for (const Change& change : is_undo ? work.changes : store.changes(task.id)) {
    const std::string& path = change.path.text;
    const bool is_skipped = result.skipped.contains(path);
    const bool is_done = result.restored.contains(path) ||
                         (task.status == StoredTask::Status::partial && !is_skipped);
    // A retry that fails again is given up, or it would stand in the way of earlier tasks for ever.
    const bool is_given_up = is_skipped && (result.skipped.at(path) == kKept ||
                                            (is_retry(task) && tried.contains(path)));
    const bool is_pending = is_undo && !is_done && !is_given_up && !change.shared;
    if (is_pending != change.is_pending) store.set_pending(task.id, change.path, is_pending);
    if (is_undo && is_done) store.clear_pending_after(task.id, change.path);
  }
}

std::optional<std::string> Undoer::diff(const std::string& session, const DiffSink& print,
                                        const std::stop_token& stop) {
  if (!has_store()) return std::nullopt;
  manager_.settle(stop);
  for (const StoredTask& task : manager_.store().tasks_to_undo(session)) {
    if (is_retry(task) && !undo_work(task, true)) continue;
    std::vector<Change> changes = manager_.store().changes(task.id);
    std::erase_if(changes,
                  [&](const Change& change) { return is_retry(task) && !change.is_pending; });
    if (are_all_caches(changes)) continue;
    print_changes(manager_.store(), changes, print, stop);
    return task.goal;
  }
  return std::nullopt;
}

std::vector<UndoableTask> Undoer::tasks(const std::stop_token& stop) {
  std::vector<UndoableTask> found;
  if (!has_store()) return found;
  manager_.settle(stop);
  for (const StoredTask& task : manager_.store().tasks_to_undo("")) {
    const std::optional<Work> retry = is_retry(task) ? undo_work(task, true) : std::nullopt;
    if (is_retry(task) && !retry) continue;
    std::vector<Change> changes = retry ? retry->ready : manager_.store().changes(task.id);
    std::erase_if(changes, is_cache_change);
    if (changes.empty()) continue;
    found.push_back(
        {task.goal, task.session, task.started / 1'000'000'000, changes.size(), is_retry(task)});
  }
  return found;
}

std::vector<ReplacedPath> Undoer::replaced() {
  std::vector<ReplacedPath> found;
  if (!has_store()) return found;
  std::map<std::string, std::size_t> versions;
  for (const ReplacedFiles::Entry& entry : replaced_files().entries({"."})) {
    if (!entry.state.is_unstored() || !is_cache(entry.path))
      found.push_back({entry.path.text, entry.time, ++versions[entry.path.text]});
  }
  return found;
}

UndoReport Undoer::recover(const std::string& path, std::size_t version,
                           const std::function<bool(const std::string&)>& confirm,
                           const std::stop_token& stop) {
  UndoReport report{path};
  if (!has_store()) return report;
  const Fd lock = lock_for_restoring(stop);
  ReplacedFiles replaced = replaced_files();
  std::vector<ReplacedFiles::Entry> entries = replaced.chosen({path}, version);
  std::vector<Change> changes;
  changes.reserve(entries.size());
  for (const ReplacedFiles::Entry& entry : entries) changes.push_back({entry.path, {}, {}});
  const std::map<std::string, std::string> in_use = paths_in_use(workspace_, changes);
  for (const auto& [used, reason] : in_use)
    report.skipped.push_back(fmt::format("{}: {}", used, reason));
  std::erase_if(entries, [&](const auto& entry) { return in_use.contains(entry.path.text); });
  std::vector<std::string> existing;
  for (const ReplacedFiles::Entry& entry : entries) {
    if (status_if_reachable(workspace_, entry.path)) existing.push_back(entry.path.text);
  }
  report.cancelled =
      confirm && !existing.empty() &&
      !confirm(fmt::format("This replaces {}. What is there now is kept for 30 days too. Continue?",
                           first_few(existing, 10)));
  if (report.cancelled) return report;
  manager_.transact(stop, Durability::on_disk, [&] {
    for (const ReplacedFiles::Entry& entry : entries) replaced.announce_current(workspace_, entry);
  });
  manager_.transact(stop, Durability::on_disk, [&] {
    replaced.begin_recovery();
    for (const ReplacedFiles::Entry& entry : entries) {
      try {
        replaced.recover(workspace_, entry);
        report.restored.push_back("restored " + entry.path.text);
      } catch (const std::runtime_error& error) {
        report.skipped.push_back(entry.path.text + ": " + error.what());
      }
    }
    replaced.end_recovery();
  });
  return report;
}

}  // namespace tenon
