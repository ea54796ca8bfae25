#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "tenon/core/text.hpp"
#include "tenon/sandbox/hints.hpp"

namespace tenon {
namespace {

constexpr std::string_view kReadOnly =
    "read-only file system|erofs|resource busy|ebusy|只读文件系统|设备或资源忙";
constexpr std::string_view kForbidden = "permission denied|eacces|not permitted|权限不够";
constexpr std::string_view kMissing =
    "no such file|enoent|not found|does not exist|cannot find|t open|not a directory|"
    "does not appear to be|alternate object path|没有那个文件";
constexpr std::string_view kWriting = "creat|touch|mkdir|writ|remov|renam|创建";
constexpr std::size_t kMaxLines = 50;

/// The parts of an error message that may be paths, the likeliest first.
std::vector<std::string> paths_in(std::string_view line) {
  std::string plain(trim(head_bytes(line, 2000)));
  for (const char* quote : {"\"", "`", "‘", "’", "“", "”"}) plain = replace_all(plain, quote, "'");
  std::vector<std::string> paths;
  const std::vector<std::string_view> quoted = split(plain, '\'');
  for (std::size_t i = 1; i + 1 < quoted.size(); ++i) paths.emplace_back(quoted[i]);
  std::vector<std::string_view> parts = split(plain, ':');
  if (parts.size() > 2 && !contains(parts.front(), " "))
    parts.erase(parts.begin());  // The program.
  for (const std::string_view part : parts) {
    for (const std::string_view word : split(part, ' ')) {
      if (contains(word, "/") && !contains(word, "'"))
        paths.emplace_back(word.substr(0, word.find_last_not_of(".,;)") + 1));
    }
    if (part.data() != parts.back().data()) paths.emplace_back(trim(part));
    if (const std::string_view last = part.substr(part.rfind(' ') + 1);
        last.starts_with('.') && last.size() > 2)
      paths.emplace_back(last);
  }
  std::erase_if(paths, [](const std::string& path) {
    return path.empty() || path.starts_with(' ') || path.starts_with("//") ||
           path.find('\0') != std::string::npos;
  });
  std::ranges::stable_sort(paths, {}, [](const std::string& path) { return !contains(path, "/"); });
  return paths;
}

fs::path nearest_existing(fs::path path) {
  while (path.has_relative_path() && !path_exists(path)) path = path.parent_path();
  return path;
}

/// A program that reads one goes on to read the project around it.
bool is_manifest(const fs::path& path) {
  return std::ranges::count(
             words_of("Cargo.toml go.mod package.json pom.xml pyproject.toml CMakeLists.txt"),
             path.filename().native()) > 0;
}

class PathExplainer {
 public:
  PathExplainer(const Confinement& confinement, std::string_view command)
      : confinement_(confinement), command_(command) {}

  std::optional<Withheld> explain(std::string_view line) const {
    const bool is_read_only = has_sign(line, kReadOnly);
    const bool is_forbidden = has_sign(line, kForbidden);
    for (const std::string& written : paths_in(line)) {
      const fs::path path = on_machine(written);
      if (path.empty()) continue;
      const Access access = mounts_.access_to(path);
      // Only Landlock reports a read-only path as forbidden.
      const bool was_writing = is_read_only || (is_forbidden && access == Access::read &&
                                                confinement_.rights.tier == Tier::landlock);
      if (access == Access::write || (access == Access::read && !was_writing)) continue;
      const bool writes = was_writing ||
                          has_sign(replace_all(std::string(line), written, ""), kWriting) ||
                          is_redirected_to(written);
      if (auto withheld = explain_path(path, writes)) return withheld;
    }
    return std::nullopt;
  }

 private:
  bool is_redirected_to(const std::string& path) const {
    return contains(command_, ">" + path) || contains(command_, "> " + path) ||
           contains(command_, "-o " + path);
  }

  /// Where the user's own shell would have looked. Empty if it is the commands' own.
  fs::path on_machine(const std::string& written) const {
    std::error_code invalid;
    fs::path path = fs::weakly_canonical(confinement_.folder / written, invalid);
    if (!confinement_.home.empty() && is_beneath(path, confinement_.home)) {
      const fs::path real = fs::weakly_canonical(
          confinement_.setup.home() / path.lexically_relative(confinement_.home), invalid);
      return path_exists(real) && !path_exists(path) ? real : fs::path();
    }
    const bool is_private_tmp = confinement_.rights.tier == Tier::bubblewrap &&
                                path.parent_path() == "/tmp" && !path_exists(path);
    const bool is_provided = contains(" /dev/null /dev/tty /dev/zero /dev/random /dev/urandom ",
                                      " " + path.string() + " ") ||
                             is_beneath(path, "/proc");
    return is_private_tmp || is_provided || is_beneath(path, confinement_.areas.temporary())
               ? fs::path()
               : path;
  }

  std::optional<Withheld> explain_guard(const fs::path& path) const {
    const std::string name = path.lexically_relative(confinement_.folder);
    for (const Guard& guard : confinement_.guards) {
      if (guard.inode == 0 || !is_beneath(path, guard.grant.path)) continue;
      if (guard.kind == GuardKind::git) return withheld_git_writes();
      if (guard.kind == GuardKind::denied) return Withheld{name + ", because of a --deny rule"};
      if (guard.kind == GuardKind::settings || guard.kind == GuardKind::tracked_settings)
        return Withheld{"changing " + name + ", which only the user may edit"};
      if (guard.grant.content) return Withheld{"the real " + name, Need{Need::Kind::secrets}};
    }
    return std::nullopt;
  }

  bool is_own_path(const fs::path& path) const {
    return std::ranges::any_of(confinement_.areas.workspace().paths.options().own_folders,
                               [&](const fs::path& folder) {
                                 const fs::path real = real_path(folder);
                                 return !real.empty() && is_beneath(path, real);
                               });
  }

  bool is_for_git(const fs::path& path) const {
    const auto& repository = confinement_.areas.repository();
    return repository && !wants(confinement_.rights.needs, Need::Kind::git) &&
           (is_beneath(path, repository->git_folder) ||
            (is_beneath(path, repository->worktree) && command_.starts_with("git ")));
  }

  std::optional<Withheld> explain_path(const fs::path& path, bool writes) const {
    if (auto guarded = explain_guard(path)) return guarded;
    if (is_own_path(path)) return Withheld{path.string() + ", which belongs to tenon itself"};
    if (writes && is_for_git(path)) return withheld_git_writes();
    if (writes && is_beneath(path, confinement_.areas.workspace().root()) &&
        !confinement_.rights.writes)
      return Withheld{confinement_.rights.was_not_asked
                          ? "writing, because this command ran without a question"
                          : "writing, because the mode is read-only"};
    const fs::path target = writes ? nearest_existing(path) : path;
    std::error_code missing;
    const bool needs_write = writes || fs::is_other(target, missing);  // A socket or a device.
    if (!target.has_relative_path() || ::access(target.c_str(), needs_write ? W_OK : R_OK) != 0)
      return std::nullopt;
    if (needs_write)
      return Withheld{(writes ? "writing to " : "") + target.string(),
                      Need{Need::Kind::path, target}};
    if ((is_manifest(target) || target.native().ends_with("/objects/pack")) &&
        target.parent_path() != confinement_.setup.home())
      return Withheld{target, Need{Need::Kind::read, target.parent_path()}};
    return Withheld{target, Need{Need::Kind::read, target}};
  }

  const Confinement& confinement_;
  const MountPlan& mounts_ = *confinement_.mounts;
  std::string_view command_;
};

}  // namespace

std::vector<Withheld> withheld_paths(const Confinement& confinement, FailedCommand failed) {
  const PathExplainer explainer(confinement, failed.command);
  std::vector<Withheld> found;
  std::size_t examined = 0;
  std::string_view subject;  // Rust programs name the path first, and the cause some lines later.
  for (const std::string_view line : split_lines(failed.output)) {
    if (contains(line, "/")) subject = line;
    if (!has_sign(line, kReadOnly) && !has_sign(line, kForbidden) && !has_sign(line, kMissing))
      continue;
    if (++examined > kMaxLines) break;
    const bool is_bare_cause = contains(line, "(os error") && !contains(line, "/");
    if (auto withheld = explainer.explain(is_bare_cause ? fmt::format("{}: {}", trim(subject), line)
                                                        : std::string(line)))
      found.push_back(std::move(*withheld));
  }
  return found;
}

}  // namespace tenon
