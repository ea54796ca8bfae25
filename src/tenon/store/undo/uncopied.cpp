#include "tenon/store/undo/uncopied.hpp"

#include <algorithm>

#include "tenon/core/text.hpp"
#include "tenon/os/tree_walker.hpp"

namespace tenon {
namespace {

using Words = std::initializer_list<std::string_view>;

std::vector<std::string> names_in(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code unreadable;
  for (fs::directory_iterator entry(folder, unreadable), end; entry != end;
       entry.increment(unreadable))
    names.push_back(entry->path().filename());
  return names;
}

bool is_virtual_environment(const fs::path& folder) {
  const Words usual = {"bin", "lib",     "lib64", "include", "share",      "etc",
                       "man", "Scripts", "Lib",   "Include", "pyvenv.cfg", "CACHEDIR.TAG"};
  const auto is_usual = [&](const std::string& name) {
    return name.starts_with('.') || std::ranges::count(usual, name) > 0;
  };
  const auto is_pythons = [&](const std::string& name) {
    return path_exists(folder / "lib" / name / "site-packages");
  };
  const bool has_python = !names_in(folder / "lib").empty() || path_exists(folder / "bin/python");
  return has_python && std::ranges::all_of(names_in(folder), is_usual) &&
         std::ranges::all_of(names_in(folder / "lib"), is_pythons);
}

bool is_out_of_source_build(const fs::path& folder) {
  const std::string cache = read_or_empty(folder / "CMakeCache.txt");
  const auto value = [&](std::string_view key) {
    const std::string_view rest =
        std::string_view(cache).substr(std::min(cache.size(), cache.find(key)));
    return rest.substr(0, rest.find('\n')).substr(std::min(rest.size(), key.size()));
  };
  const std::string_view sources = value("CMAKE_HOME_DIRECTORY:INTERNAL=");
  const std::string output(value("CMAKE_CACHEFILE_DIR:INTERNAL="));
  return !sources.empty() && sources != output && !sources.starts_with(output + "/");
}

bool is_build_output(const fs::path& folder) {
  const Words projects = {"CMakeLists.txt", "Cargo.toml", "package.json",
                          "pyproject.toml", "setup.py",   "go.mod"};
  const Words sources = {".c",     ".cc", ".cpp", ".cxx", ".cs", ".kt", ".rb",   ".php",
                         ".swift", ".py", ".rs",  ".go",  ".js", ".ts", ".java", ".sh"};
  const Words usual_names = {"build", "target", "cache", "debug", "release", "out"};
  const std::vector<std::string> names = names_in(folder);
  if (std::ranges::find_first_of(names, projects) != names.end()) return false;
  const std::string name = replace_all(ascii_lower(folder.filename().native()), "_", "-");
  const std::vector<std::string_view> words = split(name, '-');
  const bool is_named =
      name.starts_with('.') || std::ranges::find_first_of(words, usual_names) != words.end();
  const bool is_proven = is_out_of_source_build(folder);
  const bool has_sources = std::ranges::any_of(names, [&](const fs::path& file) {
    return file == "src" || std::ranges::count(sources, file.extension().native()) > 0;
  });
  return has_sources ? is_named && is_proven : is_named || is_proven;
}

/// Python runs what is in __pycache__, so that is the one cache which is searched.
bool is_skipped(const InsidePath& folder) {
  return is_cache(folder) && folder.name() != "__pycache__";
}

/// Visits what is beneath a folder, without most caches. The visitor says whether to enter a
/// folder.
class ContentWalker final : public TreeWalker {
 public:
  using Status = std::function<std::optional<FileStatus>()>;
  using Visitor = std::function<bool(const InsidePath& path, const Status& status)>;

  ContentWalker(const Workspace& workspace, Visitor visitor, const std::stop_token& stop)
      : TreeWalker(workspace, nullptr, stop), visitor_(std::move(visitor)) {}
  bool is_finished() const override { return entries_ > 2 * Inventory::kMaxNames; }

 private:
  Step visit(const InsidePath& folder, const Entry& entry) override {
    ++entries_;
    const InsidePath path = folder / entry.name;
    const bool is_folder = entry.kind == FileKind::folder;
    if (is_folder && is_skipped(path)) return Step::next;
    const bool enters = visitor_(path, [&] { return status_of_entry(folder, entry); });
    return enters && is_folder ? Step::enter_folder : Step::next;
  }
  void on_skipped(const InsidePath& /*folder*/, std::error_code /*error*/) override {}

  Visitor visitor_;
  std::size_t entries_ = 0;
};

/// Of a repository, only the parts that decide which programs git runs.
bool is_listed(const InsidePath& folder, const InsidePath& path) {
  if (folder.name() != ".git") return true;
  const std::string inside = path.text.substr(folder.text.size()) + "/";
  const Words parts = {"/config/", "/config.worktree/", "/commondir/", "/hooks/",
                       "/info/attributes/"};
  const Words data = {"/objects/", "/refs/", "/logs/", "/lfs/"};
  const auto has = [&](std::string_view part) { return contains(inside, part); };
  return std::ranges::none_of(data, has) &&
         (std::ranges::any_of(parts, has) || inside == "/info/" || inside.starts_with("/modules/"));
}

/// Git itself changes the other files of a submodule's repository all the time.
bool is_reported(const InsidePath& folder, const InsidePath& path) {
  return folder.name() != ".git" || !path.is_within(folder / "modules") ||
         path.name() == "config" || path.parent().name() == "hooks";
}

void add_changes(const Workspace& workspace, const InsidePath& folder,
                 const std::optional<std::set<std::string>>& names,
                 const std::function<bool(std::int64_t)>& counts, std::vector<Change>& changes) {
  const FileState unknown{FileState::Kind::unstored_file, 0, "unknown"};
  std::set<std::string> unseen = names.value_or(std::set<std::string>());
  const auto add = [&](const InsidePath& path, const FileState& before, const FileState& after) {
    if (is_reported(folder, path))
      changes.push_back({path, before, after, false, Origin::command, folder.text});
  };
  const auto compare = [&](const InsidePath& path, const ContentWalker::Status& status_of) {
    const auto status = is_listed(folder, path) ? status_of() : std::nullopt;
    if (!status) return false;
    const bool is_new = names && unseen.erase(path.text) == 0;
    if (!counts(nanoseconds(status->changed)) || (status->is_folder() && !is_new)) return true;
    // Undo removes a changed cache file too, since it can be made again.
    add(path, is_new || is_cache(path) ? FileState() : unknown, unstored_state(*status));
    return false;
  };
  const std::stop_token never;
  ContentWalker walker(workspace, compare, never);
  walker.walk(folder);
  for (const std::string& text : walker.is_finished() ? std::set<std::string>() : unseen) {
    const InsidePath path{text};
    if (unseen.contains(path.parent().text) || is_cache(path)) continue;
    const auto parent = status_if_reachable(workspace, path.parent());
    if (parent && counts(nanoseconds(parent->changed))) add(path, unknown, {});
  }
}

}  // namespace

bool is_rebuildable_name(std::string_view name) {
  return name == "node_modules" || name == "__pycache__" || name == "site-packages" ||
         name == "CMakeFiles";
}

bool is_generated_folder(const fs::path& folder) {
  if (path_exists(folder / "pyvenv.cfg")) return is_virtual_environment(folder);
  return (path_exists(folder / "CACHEDIR.TAG") || path_exists(folder / "CMakeCache.txt")) &&
         is_build_output(folder);
}

bool is_cache(const InsidePath& path) {
  const std::string name = path.name();
  return name == "__pycache__" || path.parent().name() == "__pycache__" ||
         (name.starts_with('.') && name.ends_with("cache"));
}

bool is_cache_change(const Change& change) {
  return is_cache(change.path) && (change.before.is_unstored() || change.after.is_unstored());
}

bool has_newer_files(const Workspace& workspace, const InsidePath& folder, std::int64_t time) {
  bool found = false;
  const auto check = [&](const InsidePath& path, const ContentWalker::Status& status_of) {
    // Even `git status` writes the index.
    if (found || is_cache(path) || path.text.ends_with(".git/index")) return false;
    const auto status = status_of();
    found = status && !status->is_folder() && nanoseconds(status->changed) > time;
    return true;
  };
  if (!is_cache(folder)) ContentWalker(workspace, check, {}).walk(folder);
  return found;
}

Inventory::Inventory(const Workspace& workspace, const std::vector<InsidePath>& folders,
                     bool lists_names, const std::stop_token& stop)
    : workspace_(workspace) {
  std::size_t count = lists_names ? 0 : kMaxNames;
  for (const InsidePath& folder : folders) {
    if (is_skipped(folder)) continue;
    std::set<std::string> names;
    const auto add = [&](const InsidePath& path, const ContentWalker::Status& /*status*/) {
      return is_listed(folder, path) && ++count < kMaxNames && names.insert(path.text).second;
    };
    if (count < kMaxNames) ContentWalker(workspace, add, stop).walk(folder);
    names_[folder.text] = count < kMaxNames ? std::optional(std::move(names)) : std::nullopt;
  }
}

std::vector<Change> Inventory::changes(const std::function<bool(std::int64_t)>& counts) const {
  std::vector<Change> changes;
  for (const auto& [folder, names] : names_) {
    try {
      add_changes(workspace_, {folder}, names, counts, changes);
    } catch (const std::system_error&) {  // A folder above it has become unreadable.
    }
  }
  return changes;
}

}  // namespace tenon
