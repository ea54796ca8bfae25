#include "tenon/sandbox/guarded_paths.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/sandbox/guarded_names.hpp"

namespace tenon {
namespace {

/// Returns the repository path in the content of a `.git` file, or "".
std::string gitdir_in(std::string_view content) {
  constexpr std::string_view kStart = "gitdir:";
  return content.starts_with(kStart) ? std::string(trim(content.substr(kStart.size()))) : "";
}

[[noreturn]] void throw_past_limit(std::size_t limit, std::string_view what) {
  throw tool_error(
      "The workspace has more than {} {}, too many for the sandbox to guard, so no "
      "command can run. The user can choose a smaller workspace, or --sandbox landlock.",
      limit, what);
}

}  // namespace

GuardedPaths::GuardedPaths(const Workspace& workspace, const std::vector<fs::path>& private_paths,
                           Revealed revealed)
    : workspace_(workspace), revealed_(std::move(revealed)) {
  for (const fs::path& path : private_paths) {
    std::error_code ignored;
    const fs::path real = fs::weakly_canonical(path, ignored);
    if (!path.empty() && real != workspace.root() && is_beneath(real, workspace.root())) {
      private_paths_.push_back({real.lexically_relative(workspace.root())});
    }
  }
}

std::string GuardedPaths::head_of(const InsidePath& path) const {
  try {
    return read_up_to(workspace_.open_file(path).get(), 32768, path.text);
  } catch (const std::runtime_error&) {
    return "";  // An unreadable file is judged by its name.
  }
}

/// Returns what a guarded name refers to: a link's target, and the repository of a `.git` file.
std::vector<InsidePath> GuardedPaths::targets_of(const InsidePath& path) const {
  std::vector<InsidePath> targets;
  try {
    targets.push_back(workspace_.resolve(path.text));
    const std::string gitdir = is_git_name(path.name()) ? gitdir_in(head_of(targets[0])) : "";
    if (!gitdir.empty()) {
      targets.push_back(workspace_.resolve((fs::path(path.parent().text) / gitdir).native()));
    }
  } catch (const ToolError&) {  // It leads outside, where nothing can be reached anyway.
  }
  std::erase_if(targets, [](const InsidePath& target) { return target.text == "."; });
  return targets;
}

bool GuardedPaths::is_within_target_of(const InsidePath& path,
                                       std::initializer_list<const char*> root_names) const {
  return std::ranges::any_of(root_names, [&](const char* name) {
    return std::ranges::any_of(targets_of({name}),
                               [&](const InsidePath& target) { return path.is_within(target); });
  });
}

bool GuardedPaths::is_hidden_by_name(const InsidePath& path) const {
  const auto covers = [&](const InsidePath& folder) { return path.is_within(folder); };
  return (secret_likelihood(path.text) != SecretLikelihood::none ||
          std::ranges::any_of(private_paths_, covers)) &&
         is_hidden(path);
}

bool GuardedPaths::is_hidden(const InsidePath& path) const {
  if (revealed_ && revealed_(path.text)) return false;
  const auto covers = [&](const InsidePath& folder) { return path.is_within(folder); };
  if (std::ranges::any_of(private_paths_, covers)) return true;
  const auto status = workspace_.status(path);
  if (status && status->is_folder()) return false;  // `.env` is also a name for a virtualenv.
  const SecretLikelihood likelihood = secret_likelihood(path.text);
  if (!status) return likelihood == SecretLikelihood::certain;
  const std::vector<InsidePath> dotenv = targets_of({".env"});
  return is_secret(likelihood, head_of(path)) || (!dotenv.empty() && dotenv[0].text == path.text);
}

InsidePath GuardedPaths::for_reading(std::string_view path) const {
  InsidePath resolved = workspace_.resolve(path);
  const InsidePath named = workspace_.resolve(path, Workspace::LastLink::keep);
  const bool linked = named.text != resolved.text;
  if (linked && revealed_ && revealed_(named.text)) return resolved;
  const auto status = workspace_.status(resolved);
  const bool secret_link = linked && secret_likelihood(named.text) == SecretLikelihood::certain &&
                           !(status && status->is_folder());
  if (secret_link || is_hidden(resolved)) {
    throw Refusal(fmt::format(
        "{} is hidden from every tool, because it may contain secrets. The user can allow access "
        "with --allow {}.",
        path, shell_quote("*:" + (secret_link ? named : resolved).text)));
  }
  return resolved;
}

InsidePath GuardedPaths::for_writing(std::string_view path) const {
  InsidePath resolved = for_reading(path);
  const fs::path as_given = (workspace_.root() / path).lexically_normal();
  const std::string both =
      (as_given.lexically_relative(workspace_.root()) / resolved.text).string();
  if (std::ranges::any_of(split(both, '/'), is_read_only_name) ||
      is_within_target_of(resolved, {".git", ".tenon", ".mcp.json"})) {
    throw Refusal(
        fmt::format("{} is read-only: .git, .tenon and .mcp.json control which programs run, so "
                    "only the user may edit them.",
                    path));
  }
  return resolved;
}

/// The answer holds until the file is next written. A link never qualifies, because its target can
/// change without an event.
bool GuardedPaths::needs_no_guard(const InsidePath& candidate) const {
  const auto status = workspace_.status(candidate);
  return !status || (status->is_file() && status->links == 1 &&
                     !is_read_only_name(candidate.name()) && !is_hidden(candidate));
}

void GuardedPaths::add_guard(std::vector<Guard>& guards, const InsidePath& path, Access access,
                             bool is_git) const {
  if (const auto status = workspace_.status(path)) {
    guards.push_back({{workspace_.root() / path.text, access}, is_git, status->inode});
  }
  if (guards.size() > kMaxGuards) throw_past_limit(kMaxGuards, "repositories and secret files");
}

void GuardedPaths::add_guards_for(std::vector<Guard>& guards, const InsidePath& path) const {
  for (const InsidePath& target : targets_of(path)) {
    if (is_read_only_name(path.name())) {
      add_guard(guards, target, Access::read, is_git_name(path.name()));
      continue;
    }
    try {
      for_reading(path.text);
    } catch (const Refusal&) {
      add_guard(guards, target, Access::none, false);
    }
  }
}

std::vector<GuardedPaths::Guard> GuardedPaths::current_guards(const std::stop_token& stop) {
  if (!index_.update(stop)) throw_past_limit(SensitivePathIndex::kMaxFolders, "folders");
  std::vector<Guard> guards;
  for (const InsidePath& path : private_paths_) add_guard(guards, path, Access::none, false);
  // An unreadable folder may contain anything, and a command could make it readable again.
  for (const InsidePath& path : index_.unreadable()) add_guard(guards, path, Access::none, false);
  std::erase_if(index_.candidates(),
                [&](const std::string& path) { return needs_no_guard({path}); });
  for (const std::string& path : index_.candidates()) add_guards_for(guards, {path});
  // Hidden paths come last, so that hiding wins if a path is also read-only.
  std::ranges::sort(guards, {}, [](const Guard& guard) {
    return std::tuple(guard.grant.access == Access::none, guard.grant.path);
  });
  return guards;
}

std::vector<fs::path> worktree_repository(const Workspace& workspace) {
  try {
    const fs::path pointer = workspace.root() / ".git";
    const std::string named = gitdir_in(read_small_file(pointer).value_or(""));
    if (named.empty()) return {};
    const fs::path gitdir = fs::canonical(workspace.root() / named);
    // A command could have written the `.git` file, but not the repository's reference back to it.
    const std::string back = read_small_file(gitdir / "gitdir").value_or("");
    if (is_beneath(gitdir, workspace.root()) || fs::canonical(gitdir / trim(back)) != pointer)
      return {};
    return {fs::canonical(gitdir / trim(read_small_file(gitdir / "commondir").value_or("")))};
  } catch (const std::system_error&) {
    return {};
  }
}

}  // namespace tenon
