#include "tenon/store/undo/folder_undoer.hpp"

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/store/undo/change_diff.hpp"
#include "tenon/store/undo/exclusions.hpp"

namespace tenon {
namespace {

using Kind = FileState::Kind;

bool has_content(const FileState& state) {
  return state.kind == Kind::file || state.kind == Kind::link || state.is_unstored();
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

UndoPlan::Step step_for(const Change& change) {
  constexpr std::array kRemarks = {"", " (changed while a command ran)",
                                   " (changed while two sessions ran commands)",
                                   " (may be another session's)", ""};
  return {change.path.text,
          fmt::format("{} {}{}", change.after.exists() ? "restore" : "remove", change.path.text,
                      kRemarks.at(static_cast<std::size_t>(change.origin)))};
}

}  // namespace

bool UndoWork::is_only_caches() const { return are_all_caches(changes); }

bool UndoWork::is_plain() const {
  return std::ranges::all_of(ready, [](const Change& change) {
    return change.origin == Origin::file_tool || is_cache_change(change);
  });
}

std::optional<InsidePath> FolderUndoer::path_named(const std::string& name) const {
  if (prefix_.empty() ? name.starts_with('/') : !(name + "/").starts_with(prefix_))
    return std::nullopt;
  return InsidePath{name.size() > prefix_.size() ? name.substr(prefix_.size()) : "."};
}

Change FolderUndoer::with_prefix(Change change) const {
  change.path.text.insert(0, prefix_);
  if (!change.uncopied_folder.empty()) change.uncopied_folder.insert(0, prefix_);
  return change;
}

Fd FolderUndoer::lock_for_restoring(const std::stop_token& stop) {
  std::optional<Fd> lock = try_lock(manager_.folder() / "undoing");
  if (!lock)
    throw Error(ErrorKind::storage, "Another undo or redo is running. Wait for it to finish.");
  if (!manager_.settle(stop))
    throw Error(ErrorKind::storage,
                "A task is changing this workspace right now. Wait for it to finish.");
  return std::move(*lock);
}

void FolderUndoer::find_ready(UndoWork& work) const {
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

std::optional<UndoWork> FolderUndoer::undo_work(const StoredTask& task, bool can_ask) {
  UndoWork work{task, manager_.store().changes(task.id)};
  std::erase_if(work.changes,
                [&](const Change& change) { return task.is_retry() && !change.is_pending; });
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
  return task.is_retry() && std::ranges::none_of(work.ready, is_restorable) ? std::nullopt
                                                                            : std::optional(work);
}

void FolderUndoer::add_to_plan(UndoPlan& plan, const UndoWork& work) const {
  std::set<std::string> folders;
  for (const Change& ready : work.ready) {
    if (is_cache_change(ready)) continue;
    const Change change = with_prefix(ready);
    if (change.uncopied_folder.empty()) {
      plan.steps.push_back(step_for(change));
    } else if (folders.insert(change.uncopied_folder).second) {
      plan.steps.push_back(
          {change.uncopied_folder, "remove what is new in " + change.uncopied_folder});
    }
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
}

void FolderUndoer::keep(UndoWork& work, const std::vector<std::string>& paths,
                        const std::string& reason) const {
  const auto is_kept = [&](const Change& change) {
    return std::ranges::any_of(paths, [&](const std::string& name) {
      const std::optional<InsidePath> path = path_named(name);
      return path &&
             (change.path.is_within(*path) ||
              database_of(change.path.text) == database_of(path->text) ||
              (change.before.kind == Kind::unstored_folder && path->is_within(change.path)));
    });
  };
  for (const Change& change : work.changes) {
    if (is_kept(change)) work.excluded[change.path.text] = work.kept_reason = reason;
  }
  std::erase_if(work.ready, is_kept);
  work.excluded.merge(paths_in_use(workspace_, work.changes));  // Time may have passed.
}

bool FolderUndoer::knows(const std::string& path) {
  const std::optional<InsidePath> inside = path_named(path);
  return inside &&
         (status_if_reachable(workspace_, *inside) || manager_.store().has_changes_within(*inside));
}

UndoWork FolderUndoer::redo_work(const StoredTask& task) {
  UndoWork work{task, manager_.store().changes(task.id)};
  std::erase_if(work.changes, [&](const Change& change) {
    return change.is_pending && task.status != StoredTask::Status::partial;
  });
  find_ready(work);
  return work;
}

UndoReport FolderUndoer::report_of(const UndoWork& work, const RestoreResult& result) const {
  UndoReport report{.goal = work.task.goal, .failed = result.failed};
  std::vector<Change> restored;
  std::vector<Change> skipped;
  for (const Change& change : work.changes) {
    if (is_cache_change(change) && !change.uncopied_folder.empty()) continue;
    if (result.restored.contains(change.path.text)) restored.push_back(with_prefix(change));
    if (result.skipped.contains(change.path.text)) skipped.push_back(with_prefix(change));
  }
  report.restored = summarised(restored, 5, [](const Change& change) {
    return (change.after.exists() ? "restored " : "removed ") + change.path.text;
  });
  report.skipped = summarised(skipped, 5, [&](const Change& change) {
    return change.path.text + ": " + result.skipped.at(change.path.text.substr(prefix_.size()));
  });
  return report;
}

UndoReport FolderUndoer::apply(const UndoWork& work, bool is_undo, const std::stop_token& stop) {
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
    report = report_of(work, result);
    report.can_retry = std::ranges::any_of(store.changes(work.task.id), [](const Change& change) {
      return change.is_pending && !change.before.is_unstored() &&
             change.after.kind != Kind::unstored_folder;
    });
    if (!report.restored.empty())
      store.add_note(work.task.session, note_for_model(is_undo, report));
  });
  return report;
}

void FolderUndoer::record_result(const UndoWork& work, const RestoreResult& result, bool is_undo) {
  UndoStore& store = manager_.store();
  const StoredTask& task = work.task;
  if (result.failed) return;
  store.set_status(task.id, is_undo ? StoredTask::Status::undone : StoredTask::Status::applied);
  if (!is_undo) store.set_end(task.id, system_time_now());
  std::set<std::string_view> tried;
  for (const Change& change : work.ready) tried.insert(change.path.text);
  for (const Change& change : is_undo ? work.changes : store.changes(task.id)) {
    const std::string& path = change.path.text;
    const bool is_skipped = result.skipped.contains(path);
    const bool is_done = result.restored.contains(path) ||
                         (task.status == StoredTask::Status::partial && !is_skipped);
    // A retry that fails again is given up, or it would stand in the way of earlier tasks for ever.
    const bool is_given_up = is_skipped && (result.skipped.at(path) == work.kept_reason ||
                                            (task.is_retry() && tried.contains(path)));
    const bool is_pending = is_undo && !is_done && !is_given_up && !change.shared;
    if (is_pending != change.is_pending) store.set_pending(task.id, change.path, is_pending);
    if (is_undo && is_done) store.clear_pending_after(task.id, change.path);
  }
}

bool FolderUndoer::print_diff(const StoredTask& task, std::string_view encoding,
                              const DiffSink& print, const std::stop_token& stop) {
  if (task.is_retry() && !undo_work(task, true)) return false;
  std::vector<Change> changes = manager_.store().changes(task.id);
  std::erase_if(changes,
                [&](const Change& change) { return task.is_retry() && !change.is_pending; });
  if (are_all_caches(changes)) return false;
  for (Change& change : changes) change = with_prefix(std::move(change));
  print_changes(manager_.store(), changes, encoding, print, stop);
  return true;
}

void FolderUndoer::add_changes_to(UndoableTask& listed, const StoredTask& task) {
  constexpr std::size_t kMaxNamed = 20;
  const std::optional<UndoWork> retry = task.is_retry() ? undo_work(task, true) : std::nullopt;
  if (task.is_retry() && !retry) return;
  std::vector<Change> changes = retry ? retry->ready : manager_.store().changes(task.id);
  std::erase_if(changes, is_cache_change);
  listed.paths += changes.size();
  for (const Change& change : changes) {
    const bool is_folder = change.before.kind == Kind::folder || change.after.kind == Kind::folder;
    if (!is_folder && listed.some_paths.size() < kMaxNamed)
      listed.some_paths.push_back(prefix_ + change.path.text);
  }
}

TaskChanges FolderUndoer::latest_changes() {
  TaskChanges changes = manager_.latest_changes();
  for (std::string& folder : changes.uncopied_folders) folder.insert(0, prefix_);
  return changes;
}

std::vector<ReplacedPath> FolderUndoer::replaced() {
  std::vector<ReplacedPath> found;
  std::map<std::string, std::size_t> versions;
  for (const ReplacedFiles::Entry& entry : replaced_files().entries({"."})) {
    if (!entry.state.is_unstored() || !is_cache(entry.path))
      found.push_back({prefix_ + entry.path.text, entry.time, ++versions[entry.path.text]});
  }
  return found;
}

UndoReport FolderUndoer::recover(const std::string& path, std::size_t version,
                                 const std::function<bool(const std::string&)>& confirm,
                                 const std::stop_token& stop) {
  UndoReport report{path};
  const std::optional<InsidePath> inside = path_named(path);
  if (!inside) return report;
  const Fd lock = lock_for_restoring(stop);
  ReplacedFiles replaced = replaced_files();
  std::vector<ReplacedFiles::Entry> entries = replaced.chosen(*inside, version);
  std::vector<Change> changes;
  changes.reserve(entries.size());
  for (const ReplacedFiles::Entry& entry : entries) changes.push_back({entry.path, {}, {}});
  const std::map<std::string, std::string> in_use = paths_in_use(workspace_, changes);
  for (const auto& [used, reason] : in_use)
    report.skipped.push_back(fmt::format("{}{}: {}", prefix_, used, reason));
  std::erase_if(entries, [&](const auto& entry) { return in_use.contains(entry.path.text); });
  std::vector<std::string> existing;
  for (const ReplacedFiles::Entry& entry : entries) {
    if (status_if_reachable(workspace_, entry.path)) existing.push_back(prefix_ + entry.path.text);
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
        report.restored.push_back("restored " + prefix_ + entry.path.text);
      } catch (const std::runtime_error& error) {
        report.skipped.push_back(prefix_ + entry.path.text + ": " + error.what());
      }
    }
    replaced.end_recovery();
  });
  return report;
}

}  // namespace tenon
