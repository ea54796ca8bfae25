#include "tenon/app/check_guard.hpp"

#include <algorithm>

#include "tenon/app/build_outputs.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/store/undo/uncopied.hpp"
#include "tenon/tools/builtin.hpp"
#include "tenon/tools/support/source_file.hpp"

namespace tenon {
namespace {

std::string rule_for(const std::string& name) { return fmt::format("{}:{}", kUsualWriter, name); }

bool is_copied(const Change& change) {
  return change.uncopied_folder.empty() && !is_cache(change.path);
}

bool is_file_or_link(const FileState& state) {
  return state.kind == FileState::Kind::file || state.kind == FileState::Kind::link;
}

}  // namespace

CheckGuard::CheckGuard(WorkspaceRuntime& workspace, CheckProgress& progress)
    : workspace_(workspace), progress_(progress), files_(progress.command, workspace.files.root()) {
  for (const std::string& path : std::set(files_.named())) {
    if (const fs::path target = real_path(path); !target.empty() && target != path)
      files_.add_named(target);
  }
  for (const std::set<std::string>& paths : {files_.named(), files_.runner_files()}) {
    for (const fs::path path : paths) {
      if (!path.has_extension() || path.extension() == ".sh" || path.filename() == "package.json")
        files_.add_script(path, read_or_empty(path));
    }
  }
}

std::string CheckGuard::name_of(const fs::path& path) const {
  const fs::path& root = workspace_.files.root();
  const auto& repository = workspace_.areas.repository();
  return is_beneath(path, repository ? repository->top : root) ? path.lexically_relative(root)
                                                               : path;
}

/// A rule for every file, which a script needs just to let the model work, is no consent to this.
bool CheckGuard::is_protected(const Workspace& tree, const InsidePath& path, bool existed) const {
  const fs::path whole = tree.root() / path.text;
  const auto allows = [&, name = name_of(whole)](const Rule& rule) {
    const auto is_for = [&](std::string_view tool) { return rule.is_for(tool); };
    return rule.limits_paths() && std::ranges::any_of(kWritingTools, is_for) &&
           rule.matches_path(name);
  };
  return (existed ? files_.must_not_change(tree.root(), path.text)
                  : files_.must_not_appear(whole)) &&
         std::ranges::none_of(workspace_.rules.allow, allows);
}

void CheckGuard::refuse_if_protected(const std::string& target, const Context& context) {
  const Place place = workspace_.areas.locate(target);
  const std::optional<FileStatus> status = place.status();
  if (status && status->is_folder()) return;
  for (UndoFolder& folder : workspace_.undo.all()) {
    if (&folder.tree != &place.tree()) continue;
    const bool is_new = std::ranges::any_of(
        folder.undoer.changes_of(progress_.undo_key), [&](const Change& change) {
          return change.path.text == place.path.text && !change.before.exists();
        });
    if (!is_protected(place.tree(), place.path, status && !is_new)) return;
    context.facts().allowing_rules = {rule_for(place.name())};
    throw Refusal(fmt::format(
        "{} is protected, because it decides whether the check passes. Change the code that is "
        "checked. The user can allow it with --allow {}.",
        place.name(), shell_quote(rule_for(place.name()))));
  }
}

AfterCall CheckGuard::intercept(const Call& call) {
  bool may_write = false;
  for (const Effect& effect : call.action.effects) {
    if (effect.kind == Effect::Kind::write) refuse_if_protected(effect.target, call.context);
    may_write =
        may_write || effect.kind == Effect::Kind::write || effect.kind == Effect::Kind::command;
  }
  if (!may_write || call.context.is_inner)
    return {};  // The outer call records an inner one's changes.
  return [this, &call](ToolResult& result) {
    had_background_work_ = had_background_work_ || workspace_.sandbox.has_background_work();
    const std::vector<std::string> names = revert({});
    if (names.empty()) return;
    const std::string message = fmt::format(
        "The changes to {} were undone. Such files are protected, because they decide whether the "
        "check passes. The user can allow a change with --allow {}.",
        first_few(names, 5), shell_quote(rule_for(names.front())));
    call.context.emit(warning(message));
    result.parts.push_back({ResultPart::Kind::notice, "\n[" + message + "]"});
  };
}

/// People keep scripts in folders such as `build` too, so only the check may write one there.
bool CheckGuard::may_be_built_again(UndoFolder& folder, const Change& change) const {
  if (!is_build_output(folder.manager.store(), change)) return false;
  const fs::path path = folder.tree.root() / change.path.text;
  const auto built = built_by_check_.find(path);
  return !files_.is_handwritten_script(path) ||
         (built != built_by_check_.end() && built->second == change.after);
}

bool CheckGuard::must_revert(UndoFolder& folder, const Change& change) const {
  const auto kept = progress_.kept_files.find(folder.tree.root() / change.path.text);
  return is_copied(change) &&
         is_file_or_link(change.before.exists() ? change.before : change.after) &&
         (kept == progress_.kept_files.end() || kept->second != change.after.to_text()) &&
         is_protected(folder.tree, change.path, change.before.exists()) &&
         !may_be_built_again(folder, change);
}

std::vector<std::string> CheckGuard::revert(const std::stop_token& stop) {
  std::vector<std::string> names;
  for (UndoFolder& folder : workspace_.undo.all()) {
    const auto is_chosen = [&](const Change& change) { return must_revert(folder, change); };
    for (const std::string& path :
         folder.undoer.revert_within_task(progress_.undo_key, is_chosen, stop)) {
      if (is_in_output_folder(path)) mark_outdated(folder.tree, {path});
      names.push_back(name_of(folder.tree.root() / path));
    }
  }
  return names;
}

std::vector<CheckGuard::FolderChange> CheckGuard::changes() {
  std::vector<FolderChange> all;
  for (UndoFolder& folder : workspace_.undo.all()) {
    for (Change& change : folder.undoer.changes_of(progress_.undo_key))
      all.push_back({folder, folder.tree.root() / change.path.text, std::move(change)});
  }
  return all;
}

void CheckGuard::require_unchanged(const Workspace& tree, const InsidePath& path, bool existed,
                                   std::string_view when) const {
  if (!is_source_file(path.text) || !is_protected(tree, path, existed)) return;
  const std::string name = name_of(tree.root() / path.text);
  throw task_error(ErrorKind::check,
                   "{} is a part of the check, and it changed {}. tenon can't tell whether you "
                   "changed it, so the task has not passed, and nothing is undone. To allow such a "
                   "change, add --allow {}.",
                   name, when, shell_quote(rule_for(name)));
}

std::vector<CheckGuard::FolderChange> CheckGuard::before_check(const std::stop_token& stop) {
  for (UndoFolder& folder : workspace_.undo.all()) {
    folder.manager.record_late_changes(stop);
    for (const std::string& path : folder.manager.take_outside_changes()) {
      const bool is_built =
          is_in_output_folder(path) && !files_.is_handwritten_script(folder.tree.root() / path);
      if (had_background_work_ && !is_built)
        require_unchanged(folder.tree, {path}, true, "while a background process ran");
    }
  }
  revert(stop);
  std::vector<FolderChange> so_far = changes();
  for (const auto& [folder, path, change] : so_far) {
    if (must_revert(folder, change) && !(change.shared && change.after == change.before))
      throw task_error(ErrorKind::check,
                       "{} is a part of the check. The task changed it, and it could not be put "
                       "back. `tenon diff` shows the change.",
                       name_of(path));
  }
  return so_far;
}

void CheckGuard::after_check(const std::vector<FolderChange>& before) {
  std::map<fs::path, const Change*> earlier;
  for (const FolderChange& one : before) earlier[one.path] = &one.change;
  for (const FolderChange& one : changes()) {
    const Change* known = earlier[one.path];
    if (known == nullptr || known->after != one.change.after)
      keep_if_users(one, known != nullptr && known->origin == Origin::file_tool);
  }
}

void CheckGuard::after_killed_check(const std::stop_token& stop) {
  for (UndoFolder& folder : workspace_.undo.all()) folder.manager.settle(stop);
  for (const FolderChange& one : changes()) {
    const auto status = status_if_reachable(one.folder.tree, one.change.path);
    if (status && nanoseconds(status->changed) > progress_.check_start) keep_if_users(one, false);
  }
}

/// A check leaves logs and reports, so a new file counts only if it is of a kind that people write.
void CheckGuard::keep_if_users(const FolderChange& changed, bool was_written_by_model) {
  const auto& [folder, path, change] = changed;
  const bool is_handwritten =
      was_written_by_model || is_source_file(path) || path.extension() == ".md";
  const bool may_be_users = change.before.exists()
                                ? is_file_or_link(change.before)
                                : is_file_or_link(change.after) && is_handwritten;
  if (!may_be_users || !is_copied(change)) return;
  if (is_build_output(folder.manager.store(), change)) {
    built_by_check_[path] = change.after;
    return;
  }
  progress_.kept_files[path] = change.after.to_text();
  require_unchanged(folder.tree, change.path, change.before.exists(), "while the check ran");
}

}  // namespace tenon
