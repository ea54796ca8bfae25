#include "tenon/sandbox/guarded_paths.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/sandbox/git_hooks.hpp"
#include "tenon/sandbox/guarded_names.hpp"

namespace tenon {
namespace {

/// With a link `.aws`, the file that `.aws/credentials` leads to has a name that gives no hint.
std::vector<Protection> linked_credentials(const fs::path& root) {
  std::vector<Protection> found;
  for (const fs::path name : credential_file_names()) {
    std::error_code missing;
    if (name.has_parent_path() && fs::is_symlink(root / *name.begin(), missing))
      found.push_back({root / name, Access::none, GuardKind::secret, false});
  }
  return found;
}

std::vector<Protection> all_protections(const GuardOptions& options, const fs::path& home,
                                        bool home_is_writable) {
  std::vector<Protection> all = own_protections(options.own_folders);
  if (!options.env_file.empty())
    all.push_back({options.env_file, Access::none, GuardKind::secret, false});
  std::ranges::move(home_protections(home, options.environment, home_is_writable),
                    std::back_inserter(all));
  std::ranges::move(users_git_protections(options.environment), std::back_inserter(all));
  return all;
}

/// A quick answer for most paths. To trace all of them would take a tenth of tenon's start.
bool is_clearly_apart(const fs::path& target, const fs::path& root) {
  const auto is_special = [](const fs::path& part) {
    return part.empty() || part.native() == "." || part.native() == "..";
  };
  return target.is_absolute() && std::ranges::none_of(target, is_special) &&
         !is_beneath(target, root) && !is_beneath(root, target) && is_free_of_links(target);
}

std::string how_to_allow(const std::string& name) {
  return fmt::format("The user can allow access with --allow {}.", shell_quote("*:" + name));
}

}  // namespace

GuardedPaths::GuardedPaths(const Workspace& workspace, GuardOptions options)
    : workspace_(workspace),
      options_(std::move(options)),
      home_(real_path(value_of(options_.environment, "HOME"))) {
  const fs::path& root = workspace.root();
  const auto is_inside = [&](const fs::path& step) { return is_beneath(step, root); };
  std::vector<Protection> all = all_protections(options_, home_, contains_home());
  std::ranges::move(linked_credentials(root), std::back_inserter(all));
  for (Protection& protection : all) {
    if (is_clearly_apart(protection.path, root)) continue;
    Guard guard = trace(protection);
    if (is_beneath(root, guard.grant.path)) {
      // The user chose to work there. But a task must still not change tenon's own settings.
      if (guard.kind != GuardKind::tenon) continue;
      protection = {root, Access::read, GuardKind::tenon};
      guard = trace(protection);
    } else if (!is_inside(guard.grant.path) && std::ranges::none_of(guard.folders, is_inside)) {
      continue;
    }
    protections_.push_back(std::move(protection));
    guards_.push_back(std::move(guard));
  }
}

std::vector<Protection> GuardedPaths::protections(
    const std::vector<fs::path>& other_folders) const {
  if (other_folders.empty()) return protections_;
  const auto has_home = [&](const fs::path& folder) { return is_beneath(home_, folder); };
  std::vector<Protection> all =
      all_protections(options_, home_, std::ranges::any_of(other_folders, has_home));
  std::ranges::copy(protections_, std::back_inserter(all));
  return all;
}

std::string GuardedPaths::caution() const {
  if (guard_over({"."}, Access::read) != nullptr)
    return "The workspace is inside one of tenon's own folders, so it is read-only.";
  if (!contains_home()) return "";
  return "The workspace contains your home folder. Credential stores are hidden, settings and "
         "shell start-up files are read-only, and background processes end with their command. It "
         "is better to start tenon in a project's folder.";
}

std::string GuardedPaths::head_of(const InsidePath& path) const {
  try {
    return read_up_to(workspace_.open_file(path).get(), 32768, path.text);
  } catch (const std::runtime_error&) {
    return "";  // An unreadable file is judged by its name.
  }
}

const Guard* GuardedPaths::guard_over(const InsidePath& path, Access access) const {
  for (const Guard& guard : guards_) {
    if (guard.grant.access <= access &&
        is_beneath(workspace_.root() / path.text, guard.grant.path) &&
        (guard.kind == GuardKind::tenon || !is_revealed(path)))
      return &guard;
  }
  return nullptr;
}

/// Whether one of these names at the top of the workspace is a link that leads to or above `path`.
bool GuardedPaths::is_target_of(const InsidePath& path,
                                std::initializer_list<const char*> root_names) const {
  return std::ranges::any_of(root_names, [&](const char* name) {
    try {
      const InsidePath target = workspace_.resolve(name);
      return target.text != "." && path.is_within(target);
    } catch (const ToolError&) {  // It leads outside, where nothing can be reached anyway.
      return false;
    }
  });
}

bool GuardedPaths::is_run_by_git(const InsidePath& path) const {
  const fs::path whole = workspace_.root() / path.text;
  for (fs::path folder = whole; folder.has_relative_path();) {
    folder = folder.parent_path();
    // A `.git` anywhere may refer to a repository that has another name.
    if ((whole == folder / "config" || is_beneath(whole, folder / "hooks")) &&
        path_exists(folder / "HEAD") && path_exists(folder / "objects"))
      return true;
    if (!path_exists(folder / ".git")) continue;
    std::vector<Protection> parts = hook_protections(folder, options_.environment);
    parts.push_back({git_folder_of(folder), Access::read, GuardKind::git});
    for (const Protection& part : parts) {
      const fs::path target = trace(part).grant.path;
      if (is_beneath(whole, target) && !is_beneath(workspace_.root(), target)) return true;
    }
  }
  return false;
}

/// Any name that starts with a dot, since a program may read one that does not exist yet.
bool GuardedPaths::is_home_setting(const InsidePath& path) const {
  const fs::path whole = workspace_.root() / path.text;
  return contains_home() && is_beneath(whole, home_) &&
         whole.lexically_relative(home_).native().starts_with('.') && !is_revealed(path);
}

bool GuardedPaths::is_hidden_by_name(const InsidePath& path) const {
  return secret_likelihood(path.text) == SecretLikelihood::none
             ? guard_over(path, Access::none) != nullptr
             : is_hidden(path);
}

/// For a file that looks secret.
bool GuardedPaths::must_hide(const InsidePath& path, std::string_view head) const {
  return options_.hides_secrets && (options_.secret_files == nullptr ||
                                    options_.secret_files->must_hide(workspace_, path, head));
}

bool GuardedPaths::is_hidden(const InsidePath& path) const {
  if (guard_over(path, Access::none) != nullptr) return true;
  const auto status = workspace_.status(path);
  if (!status || status->is_folder()) return false;  // `.env` is also a name for a virtualenv.
  const std::string head = head_of(path);
  const auto is_target_of_dotenv = [&] {
    const auto dotenv = workspace_.status({".env"});
    return dotenv && dotenv->kind == FileKind::link &&
           real_path(workspace_.root() / ".env") == workspace_.root() / path.text;
  };
  const bool looks_secret =
      (is_secret(secret_likelihood(path.text), head) && !is_git_reference(path.text, head)) ||
      is_target_of_dotenv();
  // A file that a rule reveals is recorded too, so it is hidden again without the rule.
  return looks_secret && must_hide(path, head) && !is_revealed(path);
}

InsidePath GuardedPaths::for_reading(std::string_view path) const {
  InsidePath resolved = workspace_.resolve(path);
  if (const Guard* guard = guard_over(resolved, Access::none);
      guard != nullptr && guard->kind == GuardKind::tenon)
    throw Refusal(
        fmt::format("{} is hidden from every tool, because it belongs to tenon itself.", path));
  const InsidePath named =
      resolved.text == path ? resolved : workspace_.resolve(path, Workspace::LastLink::keep);
  const bool linked = named.text != resolved.text;
  if (linked && is_revealed(named)) return resolved;
  const SecretLikelihood by_link = linked ? secret_likelihood(named.text) : SecretLikelihood::none;
  const std::string as_given = fs::path(path).lexically_normal();
  const bool is_in_secret_folder =
      secret_likelihood(as_given) == SecretLikelihood::certain && is_secret_by_folder(as_given);
  const auto status = linked || is_in_secret_folder ? workspace_.status(resolved) : std::nullopt;
  const bool secret_link = by_link >= SecretLikelihood::mixed && !(status && status->is_folder()) &&
                           is_secret(by_link, head_of(resolved)) &&
                           (!status || must_hide(resolved, head_of(resolved)));
  const bool has_secret_folder = is_in_secret_folder && !is_revealed(resolved) &&
                                 (!status || must_hide(resolved, head_of(resolved)));
  if (secret_link || has_secret_folder || is_hidden(resolved)) {
    throw Refusal(fmt::format("{} is hidden from every tool, because it may contain secrets. {}",
                              path, how_to_allow(name_of(secret_link ? named : resolved))));
  }
  return resolved;
}

InsidePath GuardedPaths::for_writing(std::string_view path) const {
  InsidePath resolved = for_reading(path);
  const fs::path as_given = (workspace_.root() / path).lexically_normal();
  const std::string both =
      (as_given.lexically_relative(workspace_.root()) / resolved.text).string();
  const Guard* guard = guard_over(resolved, Access::read);
  if (guard != nullptr && guard->kind == GuardKind::tenon)
    throw Refusal(fmt::format("{} is read-only, because it belongs to tenon itself.", path));
  if (std::ranges::any_of(split(both, '/'), is_read_only_name) ||
      is_target_of(resolved, {".tenon", ".mcp.json"}) || is_run_by_git(resolved)) {
    throw Refusal(
        fmt::format("{} is read-only: .git, git's hooks, .tenon and .mcp.json control which "
                    "programs run, so only the user may edit them.",
                    path));
  }
  if (guard != nullptr || is_home_setting(resolved)) {
    throw Refusal(fmt::format("{} is read-only, because the user's programs may load it. {}", path,
                              how_to_allow(name_of(resolved))));
  }
  return resolved;
}

}  // namespace tenon
