#pragma once

#include <functional>

#include "tenon/os/workspace.hpp"
#include "tenon/sandbox/protection.hpp"
#include "tenon/sandbox/secret_files.hpp"

namespace tenon {

struct GuardOptions {
  std::vector<fs::path> own_folders = {};  ///< tenon's own. The first has its settings.
  fs::path env_file = {};
  Environment environment = {};  ///< Says where the home folder and git's settings are.
  /// Returns true if a rule lifts the guard of a secret file, or of a setting in the home folder.
  std::function<bool(const std::string& path)> is_revealed = [](const std::string&) {
    return false;
  };
  /// The most that the deny rules leave to commands at a path. Empty if they limit no path.
  std::function<Access(const std::string& path)> allowed_by_rules = {};
  /// How the model and rules name a path. The two functions above get this name.
  std::function<std::string(const InsidePath& path)> name_of = [](const InsidePath& path) {
    return path.text;
  };
  bool hides_secrets = true;
  SecretFiles* secret_files = nullptr;  ///< Borrowed. Without it, all that looks secret is hidden.
};

/// Decides which parts of the workspace are read-only (`.git`, hooks, `.tenon`, `.mcp.json`) or
/// hidden (secrets, tenon's own folders), and enforces that for file tools. GuardFinder does the
/// same for commands. Borrows the workspace. Thread-safe.
class GuardedPaths {
 public:
  GuardedPaths(const Workspace& workspace, GuardOptions options);

  bool is_hidden(const InsidePath& path) const;

  /// A faster is_hidden for listings. It opens only files whose names suggest a secret.
  bool is_hidden_by_name(const InsidePath& path) const;

  /// These resolve a path that a model gave, and throw Refusal if it is guarded.
  InsidePath for_reading(std::string_view path) const;
  InsidePath for_writing(std::string_view path) const;

  const Workspace& workspace() const { return workspace_; }
  std::string name_of(const InsidePath& path) const { return options_.name_of(path); }
  bool is_revealed(const InsidePath& path) const { return options_.is_revealed(name_of(path)); }
  const GuardOptions& options() const { return options_; }
  /// What the user should know at the start about an unusual workspace, or "".
  std::string caution() const;

  bool contains_home() const { return !home_.empty() && is_beneath(home_, workspace_.root()); }

  /// The user's paths that commands must not reach by way of the workspace or of `other_folders`.
  std::vector<Protection> protections(const std::vector<fs::path>& other_folders = {}) const;

  /// Returns the start of a file, or "" if it can't be read.
  std::string head_of(const InsidePath& path) const;

 private:
  /// The guard that gives `path` no more than `access`, or null.
  const Guard* guard_over(const InsidePath& path, Access access) const;
  bool is_target_of(const InsidePath& path, std::initializer_list<const char*> root_names) const;
  bool must_hide(const InsidePath& path, std::string_view head) const;
  bool is_run_by_git(const InsidePath& path) const;
  bool is_home_setting(const InsidePath& path) const;

  const Workspace& workspace_;
  GuardOptions options_;
  fs::path home_;
  std::vector<Protection> protections_;  ///< Those that involve the workspace.
  std::vector<Guard> guards_;            ///< The same, as they were at the start.
};

}  // namespace tenon
