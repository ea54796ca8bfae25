#include "tenon/sandbox/protection.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <deque>

#include "tenon/core/text.hpp"
#include "tenon/sandbox/guarded_names.hpp"

namespace tenon {
namespace {

constexpr std::array kCredentialStores = {".ssh",
                                          ".gnupg",
                                          ".aws",
                                          ".azure",
                                          ".kube",
                                          ".docker",
                                          ".password-store",
                                          ".pki",
                                          ".terraform.d",
                                          ".mozilla",
                                          ".thunderbird",
                                          ".claude",
                                          ".claude.json",
                                          ".codex",
                                          ".gemini",
                                          ".qwen",
                                          ".bash_history",
                                          ".zsh_history",
                                          ".python_history",
                                          ".psql_history",
                                          ".mysql_history",
                                          ".m2/settings.xml",
                                          ".gradle/gradle.properties",
                                          ".config/gcloud",
                                          ".config/gh",
                                          ".config/glab-cli",
                                          ".config/github-copilot",
                                          ".config/rclone",
                                          ".config/op",
                                          ".config/sops",
                                          ".config/containers/auth.json",
                                          ".config/google-chrome",
                                          ".config/chromium",
                                          ".config/BraveSoftware",
                                          ".config/microsoft-edge",
                                          ".local/share/keyrings",
                                          ".local/share/kwalletd",
                                          ".local/share/fish/fish_history",
                                          ".local/share/opencode",
                                          ".cache/huggingface/token",
                                          ".cache/huggingface/stored_tokens"};

/// Shells, desktops and common programs run what these contain, so commands may not create them.
constexpr std::array kStartupNames = {".bashrc",
                                      ".bashrc.d",
                                      ".bash_profile",
                                      ".bash_login",
                                      ".bash_logout",
                                      ".bash_aliases",
                                      ".bash_completion",
                                      ".profile",
                                      ".zshrc",
                                      ".zshenv",
                                      ".zprofile",
                                      ".zlogin",
                                      ".zlogout",
                                      ".cshrc",
                                      ".tcshrc",
                                      ".login",
                                      ".kshrc",
                                      ".mkshrc",
                                      ".inputrc",
                                      ".xprofile",
                                      ".xinitrc",
                                      ".xsession",
                                      ".xsessionrc",
                                      ".pam_environment",
                                      ".forward",
                                      ".gitconfig",
                                      ".vimrc",
                                      ".vim",
                                      ".emacs",
                                      ".emacs.d",
                                      ".tmux.conf",
                                      ".screenrc",
                                      ".gdbinit",
                                      ".npmrc",
                                      ".npm",
                                      ".pip",
                                      ".node_modules",
                                      ".cargo",
                                      ".ssh",
                                      ".agents",
                                      ".zsh_aliases",
                                      ".aliases",
                                      ".bash_env",
                                      ".zshrc.d",
                                      ".profile.d",
                                      ".curlrc",
                                      ".wgetrc",
                                      ".Rprofile",
                                      ".Renviron",
                                      ".psqlrc",
                                      ".sqliterc",
                                      ".pdbrc",
                                      ".lldbinit",
                                      ".irbrc",
                                      ".gemrc",
                                      ".yarnrc",
                                      ".yarnrc.yml",
                                      ".condarc",
                                      ".mavenrc",
                                      ".ipython",
                                      ".jupyter",
                                      ".gradle",
                                      ".m2",
                                      ".gnupg",
                                      ".kube",
                                      ".aws",
                                      ".docker",
                                      ".claude",
                                      ".claude.json",
                                      ".codex",
                                      ".gemini",
                                      ".qwen",
                                      ".config",
                                      ".local",
                                      ".cache",
                                      "bin"};

/// Returns the links at and up to `depth` levels beneath `folder`.
std::vector<fs::path> links_in(const fs::path& folder, int depth) {
  constexpr std::size_t kMaxEntries = 20'000;
  std::vector<fs::path> links;
  std::error_code error;
  std::size_t entries = 0;
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::skip_permission_denied, error),
       end;
       entry != end && ++entries < kMaxEntries; entry.increment(error)) {
    if (entry.depth() >= depth) entry.disable_recursion_pending();
    if (entry->is_symlink(error)) links.push_back(entry->path());
  }
  return links;
}

}  // namespace

Guard trace(const Protection& protection) {
  constexpr std::size_t kMaxLinks = 40;  // As in the kernel.
  Guard guard{{"/", protection.access}, protection.kind};
  fs::path& place = guard.grant.path;
  bool exists = true;
  std::deque<fs::path> parts(protection.path.begin(), protection.path.end());
  while (!parts.empty() && guard.tripwires.size() <= kMaxLinks) {
    const fs::path part = std::move(parts.front());
    parts.pop_front();
    if (part.empty() || part == ".") continue;
    if (exists && part != "/") guard.folders.push_back(place);
    place = part == ".." ? place.parent_path() : place / part;
    if (!exists) continue;
    const std::optional<FileStatus> status = status_at(AT_FDCWD, place);
    exists = status.has_value();
    guard.inode = exists ? status->inode : 0;
    if (!exists) guard.tripwires.push_back({place, ""});
    if (!exists || status->kind != FileKind::link) continue;
    std::error_code gone;
    const fs::path target = fs::read_symlink(place, gone);
    guard.tripwires.push_back({std::exchange(place, place.parent_path()), target});
    parts.insert(parts.begin(), target.begin(), target.end());
  }
  if (!parts.empty())
    return {
        {protection.path, protection.access}, protection.kind, 0, guard.folders, guard.tripwires};
  if (!exists && !protection.forbids_creation) return {guard.grant, protection.kind};
  return guard;
}

void apply_guard(MountPlan& mounts, const Guard& guard) {
  mounts.pins.insert(guard.folders.begin(), guard.folders.end());
  mounts.tripwires.insert(mounts.tripwires.end(), guard.tripwires.begin(), guard.tripwires.end());
  if (guard.inode != 0 && mounts.access_to(guard.grant.path) > guard.grant.access)
    mounts.grants.push_back(guard.grant);
}

std::vector<Protection> own_protections(const std::vector<fs::path>& folders) {
  std::vector<Protection> protections;
  protections.reserve(folders.size());
  for (const fs::path& folder : folders)
    protections.push_back({folder, Access::none, GuardKind::tenon});
  if (folders.empty()) return protections;
  for (const fs::path& link : links_in(folders.front(), 3)) {
    // A tool may be a link to a program that commands use too.
    const Access access = link.filename() == "config.toml" ? Access::none : Access::read;
    protections.push_back({link, access, GuardKind::tenon});
  }
  return protections;
}

std::vector<Protection> home_protections(const fs::path& home, const Environment& environment,
                                         bool is_writable) {
  std::vector<Protection> protections;
  if (!home.is_absolute()) return protections;
  for (const char* name : kCredentialStores)
    protections.push_back({home / name, Access::none, GuardKind::secret, false});
  for (const std::string_view name : credential_file_names())
    protections.push_back({home / name, Access::none, GuardKind::secret, false});
  if (!is_writable) return protections;
  std::set<fs::path> paths;
  for (const char* name : kStartupNames) paths.insert(home / name);
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(home, unreadable)) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.') && !is_git_name(name)) paths.insert(entry.path());
  }
  // Tools such as GNU Stow link these to a folder of the user's.
  for (const char* folder : {".config", ".ssh", ".local/bin", "bin", ".bashrc.d", ".zshrc.d",
                             ".profile.d", ".vim", ".emacs.d"}) {
    for (fs::path& link : links_in(home / folder, 3)) paths.insert(std::move(link));
  }
  for (const char* name : {"PATH", "ZDOTDIR", "BASH_ENV", "ENV", "PYTHONSTARTUP"}) {
    const std::string value = value_of(environment, name);
    for (const fs::path path : split(value, ':')) {
      if (is_beneath(path, home) && real_path(path) != home) paths.insert(path);
    }
  }
  for (const fs::path& path : paths) protections.push_back({path, Access::read, GuardKind::home});
  return protections;
}

bool is_tripped(const Tripwire& tripwire) {
  std::error_code error;
  const fs::path target = fs::read_symlink(tripwire.path, error);
  return tripwire.link.empty() ? error != std::errc::no_such_file_or_directory
                               : target != tripwire.link;
}

std::string revert(const Tripwire& tripwire) {
  std::error_code ignored;
  fs::permissions(tripwire.path.parent_path(), fs::perms::owner_all, fs::perm_options::add,
                  ignored);
  if (!is_tripped(tripwire)) return "";
  const fs::path moved = fmt::format("{}.blocked-{}", tripwire.path.string(), random_hex(6));
  std::error_code missing;
  fs::rename(tripwire.path, moved, missing);
  if (!tripwire.link.empty()) fs::create_symlink(tripwire.link, tripwire.path, ignored);
  return fmt::format(
      "{} is protected, so the change to it was reverted.{}\n", tripwire.path.string(),
      missing ? "" : " What the command put there is now " + moved.filename().string() + ".");
}

}  // namespace tenon
