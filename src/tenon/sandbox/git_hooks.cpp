#include "tenon/sandbox/git_hooks.hpp"

#include <algorithm>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

constexpr std::size_t kMaxPerRepository = 64;

constexpr std::array kHookNames = {
    "applypatch-msg",   "pre-applypatch",     "post-applypatch",   "pre-commit",
    "pre-merge-commit", "prepare-commit-msg", "commit-msg",        "post-commit",
    "pre-rebase",       "post-checkout",      "post-merge",        "pre-push",
    "pre-auto-gc",      "post-rewrite",       "post-index-change", "reference-transaction"};

/// Removes quotes, escapes and a final comment.
std::string config_value(std::string_view text) {
  std::string value;
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!is_quoted && (text[at] == '#' || text[at] == ';')) break;
    if (text[at] == '"') {
      is_quoted = !is_quoted;
      continue;
    }
    if (text[at] == '\\' && at + 1 < text.size()) ++at;
    value += text[at];
  }
  return std::string(trim(value));
}

class HookFinder {
 public:
  HookFinder(fs::path worktree, const Environment& environment)
      : worktree_(std::move(worktree)), environment_(environment) {}

  std::vector<Protection> find() {
    const fs::path own = git_folder_of(worktree_);
    const fs::path common = own / read_git_file(own / "commondir");
    for (const fs::path& file : {common / "config", own / "config.worktree"}) {
      if (fs::is_symlink(file, ignored_)) add(file);
      read_config(file);
    }
    for (const fs::path& file : users_files()) read_config(file);
    if (fs::is_symlink(common / "hooks", ignored_)) add(common / "hooks");
    add_linked_hooks(common / "hooks");
    return std::move(found_);
  }

  /// With no worktree, a relative path in the settings names nothing.
  std::vector<Protection> find_for_user() {
    for (const fs::path& file : users_files()) {
      add(file);
      read_config(file);
    }
    return std::move(found_);
  }

 private:
  std::vector<fs::path> users_files() const {
    const std::string xdg = value_of(environment_, "XDG_CONFIG_HOME");
    return {home_ / ".gitconfig", (xdg.empty() ? home_ / ".config" : fs::path(xdg)) / "git/config",
            value_of(environment_, "GIT_CONFIG_GLOBAL"), "/etc/gitconfig"};
  }

  void add(const fs::path& path) {
    if (path.is_absolute() && found_.size() < kMaxPerRepository)
      found_.push_back({path, Access::read, GuardKind::git});
  }

  fs::path resolved(const std::string& value, const fs::path& base) const {
    return value.starts_with("~/") ? home_ / value.substr(2) : base / value;
  }

  /// Every include counts, whatever its condition, and so does every value of a key.
  void read_config(const fs::path& file) {
    if (++files_read_ > kMaxPerRepository) return;
    const std::string text =
        replace_all(replace_all(read_git_file(file), "\\\r\n", ""), "\\\n", "");
    std::string section;
    for (std::string_view line : split_lines(text)) {
      line = trim(line);
      if (line.starts_with('[')) {
        section = ascii_lower(line.substr(1, line.find_first_of("] \t") - 1));
        line.remove_prefix(line.find(']') + 1);
      }
      const std::size_t equals = line.find('=');
      if (equals == std::string_view::npos) continue;
      const std::string value = config_value(line.substr(equals + 1));
      if (!value.empty())
        read_setting(section + "." + ascii_lower(trim(line.substr(0, equals))), value, file);
    }
  }

  void read_setting(const std::string& key, const std::string& value, const fs::path& file) {
    if (key == "include.path" || key == "includeif.path") {
      add(resolved(value, file.parent_path()));
      read_config(resolved(value, file.parent_path()));
    } else if (key == "core.hookspath") {
      add_hook_folder(resolved(value, worktree_));
    } else if (key == "core.fsmonitor" && contains(value, "/")) {
      for (const std::string_view word : split(value, ' ')) {
        if (contains(word, "/")) add(resolved(std::string(word), worktree_));
      }
    }
  }

  void add_hook_folder(const fs::path& folder) {
    if (folder.is_relative()) return;
    if (!worktree_.empty() && real_path(folder) == worktree_) {
      for (const char* name : kHookNames) add(folder / name);
    } else {  // Husky's `.husky/_` only runs the scripts in its parent.
      const fs::path plain = (folder / "").parent_path();
      add(plain.filename() == "_" && real_path(plain.parent_path()) != worktree_
              ? plain.parent_path()
              : plain);
      add_linked_hooks(folder);
    }
  }

  void add_linked_hooks(const fs::path& folder) {
    for (const auto& entry : fs::directory_iterator(folder, ignored_)) {
      if (entry.is_symlink(ignored_)) add(entry.path());
    }
  }

  fs::path worktree_;
  const Environment& environment_;
  fs::path home_ = value_of(environment_, "HOME");
  std::vector<Protection> found_;
  std::size_t files_read_ = 0;
  std::error_code ignored_;
};

}  // namespace

std::vector<Protection> hook_protections(const fs::path& worktree, const Environment& environment) {
  return HookFinder(worktree, environment).find();
}

std::vector<Protection> users_git_protections(const Environment& environment) {
  return HookFinder({}, environment).find_for_user();
}

std::vector<fs::path> worktree_repository(const fs::path& workspace) {
  const fs::path own = real_path(git_folder_of(workspace));
  if (own.empty() || is_beneath(own, workspace)) return {};
  // A command could have written the `.git` file, but not the repository's reference back to it.
  if (real_path(own / read_git_file(own / "gitdir")) != workspace / ".git") return {};
  return {real_path(own / read_git_file(own / "commondir"))};
}

}  // namespace tenon
