#include "tenon/app/check_guard.hpp"

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/store/undo/uncopied.hpp"
#include "tenon/tools/builtin.hpp"

namespace tenon {
namespace {

std::string rule_for(const std::string& name) {
  return fmt::format("{}:{}", kWritingTools[0], name);
}

/// Programs, objects, archives, Java classes and WebAssembly.
bool is_compiled(std::string_view content) {
  constexpr std::array<std::string_view, 4> kMarks = {
      "\177ELF", "!<arch>", "\xca\xfe\xba\xbe", {"\0asm", 4}};
  return std::ranges::any_of(kMarks,
                             [&](std::string_view mark) { return content.starts_with(mark); });
}

/// To put an old program back would make a build tool take it for a fresh one.
bool is_rebuilt(UndoStore& store, const Change& change) {
  const auto was_compiled = [&](const FileState& state) {
    return state.kind == FileState::Kind::unstored_file ||
           (state.kind == FileState::Kind::file && is_compiled(store.content(state.digest)));
  };
  return was_compiled(change.before) && (!change.after.exists() || was_compiled(change.after));
}

bool is_file_or_link(const FileState& state) {
  return state.kind == FileState::Kind::file || state.kind == FileState::Kind::link;
}

}  // namespace

CheckGuard::CheckGuard(WorkspaceRuntime& workspace, CheckProgress& progress)
    : workspace_(workspace), progress_(progress), files_(progress.command, workspace.files.root()) {
  for (const std::string& path : std::vector(files_.named())) {
    if (const fs::path target = real_path(path); !target.empty() && target != path)
      files_.add_named(target);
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

bool CheckGuard::must_revert(UndoFolder& folder, const Change& change) const {
  const auto kept = progress_.kept_files.find(folder.tree.root() / change.path.text);
  return change.uncopied_folder.empty() && !is_cache(change.path) &&
         is_file_or_link(change.before.exists() ? change.before : change.after) &&
         (kept == progress_.kept_files.end() || kept->second != change.after.to_text()) &&
         is_protected(folder.tree, change.path, change.before.exists()) &&
         !is_rebuilt(folder.manager.store(), change);
}

std::vector<std::string> CheckGuard::revert(const std::stop_token& stop) {
  std::vector<std::string> names;
  for (UndoFolder& folder : workspace_.undo.all()) {
    const auto is_chosen = [&](const Change& change) { return must_revert(folder, change); };
    for (const std::string& path :
         folder.undoer.revert_within_task(progress_.undo_key, is_chosen, stop))
      names.push_back(name_of(folder.tree.root() / path));
  }
  return names;
}

std::map<fs::path, FileState> CheckGuard::current_states() {
  std::map<fs::path, FileState> states;
  for (UndoFolder& folder : workspace_.undo.all()) {
    for (const Change& change : folder.undoer.changes_of(progress_.undo_key))
      states[folder.tree.root() / change.path.text] = change.after;
  }
  return states;
}

std::vector<fs::path> CheckGuard::changed_paths() {
  std::vector<fs::path> paths;
  for (const auto& [path, state] : current_states()) paths.push_back(path);
  return paths;
}

void CheckGuard::require_unchanged(const Workspace& tree, const InsidePath& path,
                                   std::string_view when) const {
  if (!is_source_file(path.text) || !is_protected(tree, path, true)) return;
  const std::string name = name_of(tree.root() / path.text);
  throw task_error(ErrorKind::check,
                   "{} is a part of the check, and it changed {}. tenon can't tell whether you "
                   "changed it, so the task has not passed, and nothing is undone. To allow such a "
                   "change, add --allow {}.",
                   name, when, shell_quote(rule_for(name)));
}

void CheckGuard::around_check(const std::function<void()>& run, const std::stop_token& stop) {
  for (UndoFolder& folder : workspace_.undo.all()) {
    folder.manager.record_late_changes(stop);
    for (const std::string& path : folder.manager.take_outside_changes()) {
      if (had_background_work_)
        require_unchanged(folder.tree, {path}, "while a background process ran");
    }
  }
  revert(stop);
  for (UndoFolder& folder : workspace_.undo.all()) {
    for (const Change& change : folder.undoer.changes_of(progress_.undo_key)) {
      if (!must_revert(folder, change) || (change.shared && change.after == change.before))
        continue;
      throw task_error(ErrorKind::check,
                       "{} is a part of the check. The task changed it, and it could not be put "
                       "back. `tenon diff` shows the change.",
                       name_of(folder.tree.root() / change.path.text));
    }
  }
  const std::map<fs::path, FileState> earlier = current_states();
  run();
  for (UndoFolder& folder : workspace_.undo.all()) {
    for (const Change& change : folder.undoer.changes_of(progress_.undo_key)) {
      const fs::path path = folder.tree.root() / change.path.text;
      const bool is_known = earlier.contains(path);
      if (!is_file_or_link(change.before) || (is_known && earlier.at(path) == change.after) ||
          !change.uncopied_folder.empty() || is_cache(change.path) ||
          is_rebuilt(folder.manager.store(), change))
        continue;
      progress_.kept_files[path] = change.after.to_text();
      require_unchanged(folder.tree, change.path, "while the check ran");
    }
  }
}

}  // namespace tenon
