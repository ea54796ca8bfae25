#include "tenon/sandbox/git_hooks.hpp"

#include <algorithm>

#include "tenon/core/text.hpp"
#include "tenon/os/git_config.hpp"

namespace tenon {
namespace {

constexpr std::size_t kMaxPerRepository = 64;

constexpr std::array kHookNames = {
    "applypatch-msg",   "pre-applypatch",     "post-applypatch",   "pre-commit",
    "pre-merge-commit", "prepare-commit-msg", "commit-msg",        "post-commit",
    "pre-rebase",       "post-checkout",      "post-merge",        "pre-push",
    "pre-auto-gc",      "post-rewrite",       "post-index-change", "reference-transaction"};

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
    for (const GitSetting& setting : parse_git_config(read_or_empty(file))) {
      if (!setting.value.value_or("").empty()) read_setting(setting.name(), *setting.value, file);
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

}  // namespace tenon
