#include "tenon/sandbox/guard_finder.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/os/socket.hpp"
#include "tenon/sandbox/git_hooks.hpp"
#include "tenon/sandbox/guarded_names.hpp"
#include "tenon/sandbox/stand_in.hpp"

namespace tenon {
namespace {

[[noreturn]] void throw_past_limit(std::size_t limit, std::string_view what) {
  throw tool_error(
      "The workspace has more than {} {}, too many for the sandbox to guard, so no command can "
      "run. The user can choose a smaller workspace, or --sandbox landlock.",
      limit, what);
}

/// For a path that may move with its folder, because it is found again under the same name.
Guard movable(const Protection& protection) {
  const Guard guard = trace(protection);
  return {guard.grant, guard.kind, guard.inode};
}

}  // namespace

std::vector<Guard> GuardFinder::of_user(const std::vector<fs::path>& other_folders) const {
  const fs::path& root = workspace_.root();
  const auto is_inside = [&](const fs::path& path) { return is_beneath(path, root); };
  std::vector<Guard> guards;
  for (const Protection& protection : paths_.protections(other_folders)) {
    Guard guard = trace(protection);
    const fs::path& target = guard.grant.path;
    if (guard.kind != GuardKind::tenon && is_inside(target) &&
        paths_.is_revealed({target.lexically_relative(root)}))
      continue;
    if (protection.path == paths_.options().env_file && is_inside(target))
      guard.grant.content = stand_in_for(".env", paths_.head_of({target.lexically_relative(root)}));
    guards.push_back(std::move(guard));
  }
  return guards;
}

void GuardFinder::mask_top_level() const {
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(workspace_.root(), unreadable)) {
    if (secret_likelihood(entry.path().filename().native()) != SecretLikelihood::none)
      paths_.is_hidden({entry.path().filename()});
  }
}

bool GuardFinder::was_in_command(std::int64_t time) const {
  SecretFiles* files = paths_.options().secret_files;
  return files != nullptr && files->was_in_call(time);
}

/// Only the top of what a rule covers, since its guard covers the rest.
bool GuardFinder::is_denied(const InsidePath& path) const {
  const auto& allowed = paths_.options().allowed_by_rules;
  if (!allowed) return false;
  const Access access = allowed(paths_.name_of(path));
  return access != Access::write &&
         (path.parent().text == "." || access < allowed(paths_.name_of(path.parent())));
}

void GuardFinder::update_index(const std::stop_token& stop) {
  if (!index_.update(stop)) throw_past_limit(SensitivePathIndex::kMaxFolders, "folders");
  if (index_.unreadable().size() <= kMaxReadOnly / 2) return;
  // A secret may have been moved into these, so they can't just be left unguarded.
  bool has_opened = false;
  for (const InsidePath& folder : index_.unreadable()) {
    const auto status = workspace_.status(folder);
    if (!status || (status->mode & S_IRWXU) == S_IRWXU ||
        !was_in_command(birth_time(workspace_.root() / folder.text)))
      continue;
    change_mode(workspace_.open_handle(folder), status->mode | S_IRWXU, folder.text);
    has_opened = true;
  }
  if (has_opened) update_index(stop);
}

/// The answer holds until the file is next written. A link never qualifies, because its target can
/// change without an event.
bool GuardFinder::needs_no_guard(const InsidePath& candidate) const {
  const auto status = workspace_.status(candidate);
  return !status ||
         (status->is_file() && status->links == 1 && !is_read_only_name(candidate.name()) &&
          !is_denied(candidate) && !paths_.is_hidden(candidate));
}

/// A command can't set either time. The second shows that nobody has changed the file since.
bool GuardFinder::was_made_by_command(const InsidePath& path) const {
  const auto status = workspace_.status(path);
  return status && was_in_command(birth_time(workspace_.root() / path.text)) &&
         (status->kind == FileKind::fifo || was_in_command(nanoseconds(status->changed)));
}

void GuardFinder::add_repository(std::vector<Guard>& guards, const fs::path& worktree) const {
  const Protection name{worktree / ".git", Access::read, GuardKind::git};
  std::error_code missing;
  const bool needs_name = worktree == workspace_.root() || fs::is_symlink(name.path, missing);
  guards.push_back(needs_name ? trace(name) : movable(name));
  if (const fs::path folder = git_folder_of(worktree); folder != name.path)
    guards.push_back(trace(
        {folder.lexically_normal(), Access::read, GuardKind::git, worktree == workspace_.root()}));
  for (const Protection& hook : hook_protections(worktree, paths_.options().environment))
    guards.push_back(trace(hook));
}

void GuardFinder::add_secret(std::vector<Guard>& guards, const InsidePath& path) const {
  InsidePath target;
  try {
    target = workspace_.resolve(path.text);
  } catch (const ToolError&) {  // It leads outside, where nothing can be reached anyway.
    return;
  }
  try {
    paths_.for_reading(path.text);
  } catch (const Refusal&) {
    // Without the name of its folder or of its link, the file would not be recognised again.
    const bool needs_name = is_secret_by_folder(path.text) ||
                            (target.text != path.text &&
                             !is_secret(secret_likelihood(target.text), paths_.head_of(target)));
    const Protection secret{workspace_.root() / path.text, Access::none, GuardKind::secret, false};
    Guard& guard = guards.emplace_back(needs_name ? trace(secret) : movable(secret));
    // A link's name says nothing about the format of its target, unless it is `.env`.
    const auto status = workspace_.status(target);
    if (status && status->is_file())
      guard.grant.content =
          stand_in_for(is_dotenv_path(path.text) ? path.text : target.text, paths_.head_of(target));
  }
}

void GuardFinder::add_guards_for(std::vector<Guard>& guards, const InsidePath& path) const {
  const fs::path whole = workspace_.root() / path.text;
  const auto status = workspace_.status(path);
  if (!status) return;
  if (is_denied(path) && status->kind != FileKind::link) {
    guards.push_back(trace({whole, paths_.options().allowed_by_rules(paths_.name_of(path)),
                            GuardKind::denied, false}));
    if (guards.back().grant.access == Access::none) return;
  }
  if (status->kind == FileKind::socket) {
    if (is_bound(workspace_.open_handle(path)))
      guards.push_back({{whole, Access::none}, GuardKind::socket, status->inode});
  } else if (status->kind == FileKind::fifo) {  // Even a read-only mount allows writing to it.
    if (!was_made_by_command(path))
      guards.push_back({{whole, Access::none}, GuardKind::secret, status->inode});
  } else if (is_git_name(path.name())) {
    add_repository(guards, whole.parent_path());
    if (path.name() != ".git") guards.push_back(movable({whole, Access::read, GuardKind::git}));
  } else if (is_read_only_name(path.name())) {
    // A checkout must be able to replace what git tracks. Trust covers the new content.
    SecretFiles* files = paths_.options().secret_files;
    const bool is_tracked = files != nullptr && files->is_tracked(whole);
    guards.push_back(movable(
        {whole, Access::read, is_tracked ? GuardKind::tracked_settings : GuardKind::settings}));
  } else {
    add_secret(guards, path);
  }
}

void GuardFinder::add_candidates(std::vector<Guard>& guards, bool skips_files_made_by_commands,
                                 const std::stop_token& stop) {
  const fs::path& root = workspace_.root();
  // An unreadable folder may contain anything, and a command could make it readable again.
  for (const InsidePath& path : index_.unreadable())
    guards.push_back(movable({root / path.text, Access::none, GuardKind::secret}));
  for (fs::path above = root; above.has_relative_path();) {
    above = above.parent_path();
    if (path_exists(above / ".git")) add_repository(guards, above);
  }
  for (const std::string& path : index_.candidates()) {
    throw_if_stopped(stop);
    if (!skips_files_made_by_commands || !was_made_by_command({path}))
      add_guards_for(guards, {path});
  }
}

std::vector<Guard> GuardFinder::in_workspace(const std::stop_token& stop) {
  update_index(stop);
  const fs::path& root = workspace_.root();
  std::erase_if(index_.candidates(),
                [&](const std::string& path) { return needs_no_guard({path}); });
  std::vector<Guard> guards;
  for (const bool skips_files_made_by_commands : {false, true}) {
    guards.clear();
    add_candidates(guards, skips_files_made_by_commands, stop);
    // These paths come from the workspace's files, so they must have no effect outside it.
    for (Guard& guard : guards) {
      if (guard.grant.path == root || !is_beneath(guard.grant.path, root)) guard.inode = 0;
      std::erase_if(guard.folders,
                    [&](const fs::path& step) { return step == root || !is_beneath(step, root); });
      std::erase_if(guard.tripwires,
                    [&](const Tripwire& wire) { return !is_beneath(wire.path, root); });
    }
    std::erase_if(guards,
                  [](const Guard& guard) { return guard.inode == 0 && guard.tripwires.empty(); });
    // The first guard of a file wins, and a filtered copy hides less.
    std::stable_partition(guards.begin(), guards.end(),
                          [](const Guard& guard) { return !guard.grant.content; });
    const auto read_only = std::ranges::count_if(
        guards, [](const Guard& guard) { return guard.grant.access == Access::read; });
    if (guards.size() > kMaxGuards || std::cmp_greater(read_only, kMaxReadOnly)) continue;
    denied_.add_blanks(guards);
    return guards;
  }
  if (guards.size() > kMaxGuards) throw_past_limit(kMaxGuards, "secret files");
  throw_past_limit(kMaxReadOnly, "repositories and read-only paths");
}

}  // namespace tenon
