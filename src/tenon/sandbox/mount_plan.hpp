// Describes which paths a sandboxed process may access. Plain values.
#pragma once

#include <array>
#include <set>
#include <vector>

#include "tenon/os/environment.hpp"
#include "tenon/os/files.hpp"

namespace tenon {

enum class Access { none, read, write };

/// What commands see in place of a file that a deny rule hides.
struct BlankFile {
  fs::path path;
  std::size_t size = 0;
  bool is_executable = false;
  bool is_tracked = false;
  fs::path source = {};  ///< The file that is mounted there. Without one, a device is.
  bool operator==(const BlankFile&) const = default;
};

/// Applies to everything beneath the path, unless a grant for a longer path overrides it.
struct Grant {
  fs::path path;  ///< Absolute, with no link in it.
  Access access;
  std::optional<std::string> content = {};  ///< For a hidden file: what commands see instead.
  std::vector<BlankFile> blanks = {};       ///< For a denied file, or in a denied folder.
  /// A tracked file at or beneath the path. If it is set, commands see a device there in place of
  /// the blanks, so git refuses to record all changes at once.
  fs::path git_obstacle = {};
  bool operator==(const Grant&) const = default;
};

/// A name that must stay missing, or stay the same link. See protection.hpp.
struct Tripwire {
  fs::path path;
  fs::path link;  ///< The link's target; empty if the name is missing.
  bool operator==(const Tripwire&) const = default;
};

struct MountPlan {
  std::vector<Grant> grants;    ///< If a path has several, the last wins.
  std::vector<fs::path> links;  ///< Links outside the grants that lead to them, such as /bin.

  std::set<fs::path> pins = {};  ///< Folders that commands must not rename.
  std::vector<Tripwire> tripwires = {};
  /// Under Landlock, these can be listed even though some of their files are hidden.
  std::vector<fs::path> listable = {};

  Access access_to(const fs::path& path) const;

  /// Returns the tripwires that a command could trip.
  std::vector<Tripwire> effective_tripwires() const;

  /// Grants the target of `path`, if it exists.
  void add(const fs::path& path, Access access);

  /// Returns parents before their children, and omits redundant grants, except pins.
  std::vector<Grant> effective_grants() const;
};

/// Grants the system's programs and libraries, and the toolchains on PATH. Files in the
/// `writable` folders never add a grant, because commands can change them.
MountPlan program_mounts(const Environment& environment, const std::vector<fs::path>& writable);

/// Adds the system's settings, without its secrets.
void add_system_settings(MountPlan& mounts);

/// For programs that tenon itself runs: removes the workspace's folders, and relative ones, from
/// PATH and from the other variables that say where code is loaded from.
Environment without_workspace_programs(Environment environment, const fs::path& workspace);

/// Whether following the absolute `path` enters `folder`, even if a link then leads out again.
bool passes_through(const fs::path& path, const fs::path& folder);

/// If the workspace contains the home folder: whether `path` exists, and stays within the entries
/// there that are read-only because their names start with a dot, such as `.local/bin`.
bool is_guarded_in_home(const fs::path& path, const Environment& environment,
                        const fs::path& workspace);

/// These list files or folders, with colons between them, from which programs load code.
inline constexpr auto kCodeVariables = std::to_array<std::string_view>({"PATH",
                                                                        "LD_LIBRARY_PATH",
                                                                        "LD_PRELOAD",
                                                                        "LD_AUDIT",
                                                                        "PYTHONPATH",
                                                                        "PYTHONHOME",
                                                                        "PYTHONUSERBASE",
                                                                        "PYTHONPYCACHEPREFIX",
                                                                        "VIRTUAL_ENV",
                                                                        "CONDA_PREFIX",
                                                                        "UV_CACHE_DIR",
                                                                        "UV_TOOL_DIR",
                                                                        "UV_CONFIG_FILE",
                                                                        "UV_PROJECT",
                                                                        "NODE_PATH",
                                                                        "npm_config_prefix",
                                                                        "npm_config_cache",
                                                                        "PERL5LIB",
                                                                        "RUBYLIB",
                                                                        "GEM_HOME",
                                                                        "GEM_PATH",
                                                                        "BUNDLE_GEMFILE",
                                                                        "CLASSPATH",
                                                                        "JAVA_HOME",
                                                                        "BASH_ENV",
                                                                        "ZDOTDIR"});

/// These hold an interpreter's options, which can name code to load.
inline constexpr auto kCodeOptionVariables =
    std::to_array<std::string_view>({"NODE_OPTIONS", "RUBYOPT", "PERL5OPT", "JAVA_TOOL_OPTIONS"});

/// Searches PATH for a program that no command in `workspace` could have changed.
std::optional<fs::path> find_outside(std::string_view name, const Environment& environment,
                                     const fs::path& workspace);

}  // namespace tenon
