// Finds the files that the programs on PATH need, without exposing the user's other files.
#include <algorithm>
#include <array>
#include <set>

#include "tenon/core/text.hpp"
#include "tenon/sandbox/mount_plan.hpp"

namespace tenon {
namespace {

constexpr std::array kSystemFolders = {"/usr",
                                       "/bin",
                                       "/sbin",
                                       "/lib",
                                       "/lib32",
                                       "/lib64",
                                       "/opt",
                                       "/nix",
                                       "/snap",
                                       "/gnu",
                                       "/etc/alternatives",
                                       "/etc/ld.so.cache"};

/// Installers put these beside `bin`. Only they are granted: ~/project/bin must not expose
/// ~/project.
constexpr std::array kPrefixParts = {"bin",        "sbin",       "lib",     "lib64",   "libexec",
                                     "include",    "share",      "pkg",     "shims",   "versions",
                                     "version",    "plugins",    "pyenv.d", "rbenv.d", "installs",
                                     "pyvenv.cfg", "toolchains", "Cellar",  "opt"};

/// A prefix that contains one of these is a distribution (conda, Go, a JDK), and all of it is
/// needed.
constexpr std::array kDistributionMarks = {"conda-meta", "go.env", "lib/jvm.cfg"};

constexpr std::array kCredentials = {".condarc", "condarc", "etc/npmrc"};

class ToolchainFinder {
 public:
  ToolchainFinder(MountPlan& mounts, const Environment& environment, std::vector<fs::path> writable)
      : mounts_(mounts), environment_(environment), writable_(std::move(writable)) {
    std::error_code ignored;
    home_ = fs::weakly_canonical(value_of(environment, "HOME"), ignored);
  }

  void find() {
    for (const char* folder : kSystemFolders) mounts_.add(folder, Access::read);
    if (home_.is_absolute() && home_ != "/" && home_ != "/usr") mounts_.add(home_, Access::none);
    const std::string path = value_of(environment_, "PATH");
    for (const std::string_view folder : split(path, ':')) {
      if (!folder.empty()) add_programs(fs::path(folder).lexically_normal() / "");
    }
    add_companions();
  }

 private:
  /// Returns true if granting `real` would expose the home folder or other users' files.
  bool is_too_wide(const fs::path& real) const {
    const bool shared = (fs::status(real).permissions() & fs::perms::sticky_bit) != fs::perms::none;
    return shared || is_beneath(home_, real) || real == home_ / ".local/share";
  }

  void grant(const fs::path& path) {
    const fs::path real = real_path(path);
    if (!real.empty() && !is_too_wide(real) &&
        std::ranges::none_of(writable_,
                             [&](const fs::path& folder) { return is_beneath(real, folder); }))
      mounts_.add(path, Access::read);
  }

  void add_programs(const fs::path& with_slash) {
    const fs::path folder = with_slash.parent_path();
    std::error_code error;
    const fs::path real = fs::canonical(folder, error);
    if (error || is_too_wide(real)) return;
    add_folder(folder);
    const bool system = is_beneath(real, "/usr") && !is_beneath(real, "/usr/local");
    if (system || is_beneath(real, "/mnt"))
      return;  // On WSL, these are Windows folders and slow to list.
    for (const auto& entry : fs::directory_iterator(real, error)) {  // pipx and npm install links.
      if (entry.is_symlink(error) && entry.is_regular_file(error)) add_linked(entry.path());
    }
  }

  void add_linked(const fs::path& link) {
    const fs::path target = fs::canonical(link);
    if ((fs::status(target).permissions() & fs::perms::owner_exec) == fs::perms::none) return;
    grant(link.parent_path() / fs::read_symlink(link));
    if (target.parent_path().filename() == "bin") add_folder(target.parent_path());
  }

  void add_folder(const fs::path& folder) {
    if (!seen_.insert(folder).second) return;
    grant(folder);
    const fs::path name = folder.filename();
    const fs::path prefix = folder.parent_path();
    if ((name != "bin" && name != "shims" && name != "condabin") || is_too_wide(prefix)) return;
    if (std::ranges::any_of(kDistributionMarks,
                            [&](const char* mark) { return path_exists(prefix / mark); })) {
      grant(prefix);
    }
    for (const char* part : kPrefixParts) grant(prefix / part);
    for (const char* part : kCredentials) mounts_.add(prefix / part, Access::none);
  }

  /// Launchers whose real programs are somewhere else.
  void add_companions() {
    const auto folder = [&](std::string_view variable, std::string_view under_home) {
      const std::string set = value_of(environment_, variable);
      return set.starts_with('/') ? fs::path(set) : home_ / under_home;
    };
    if (find_program("cargo", environment_)) {
      grant(folder("RUSTUP_HOME", ".rustup"));
    }
    std::error_code missing;  // Python finds what `pip install --user` put there with no PATH.
    for (const auto& entry : fs::directory_iterator(home_ / ".local/lib", missing)) {
      if (entry.path().filename().native().starts_with("python")) grant(entry.path());
    }
    if (const fs::path java = value_of(environment_, "JAVA_HOME"); java.is_absolute())
      add_folder(java / "bin");
    if (find_program("uv", environment_)) {
      grant(folder("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python"));
    }
  }

  MountPlan& mounts_;
  const Environment& environment_;
  std::vector<fs::path> writable_;
  fs::path home_;
  std::set<fs::path> seen_;
};

}  // namespace

MountPlan program_mounts(const Environment& environment, const std::vector<fs::path>& writable) {
  MountPlan mounts;
  Environment trusted = environment;
  for (const fs::path& folder : writable)
    trusted = without_workspace_programs(std::move(trusted), folder);
  ToolchainFinder(mounts, trusted, writable).find();
  return mounts;
}

}  // namespace tenon
