#include "tenon/mcp/workspace_code.hpp"

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/mcp/launchers.hpp"
#include "tenon/os/sha256.hpp"
#include "tenon/sandbox/mount_plan.hpp"

namespace tenon::mcp {
namespace {

bool is_folder(const fs::path& path) {
  std::error_code missing;
  return fs::is_directory(path, missing);
}

bool is_installed(const fs::path& folder) {
  return folder.filename() == "node_modules" || path_exists(folder / "pyvenv.cfg");
}

std::set<fs::path> entries_of(const fs::path& folder) {
  std::error_code unreadable;
  return {fs::directory_iterator(folder, unreadable), fs::directory_iterator()};
}

bool is_python_package(const fs::path& folder) {
  return std::ranges::any_of(entries_of(folder), [](const fs::path& entry) {
    return entry.filename().native().starts_with("__init__.");
  });
}

bool is_project_file(std::string_view name) {
  return name == "package.json" || name == "pyproject.toml" || name == "go.mod" ||
         name == "Cargo.toml" || ascii_lower(name).ends_with("makefile");
}

/// A .pth file lists folders of modules. The finder of an editable install lists packages.
std::vector<fs::path> folders_listed_in(const fs::path& file) {
  const bool is_finder =
      file.filename().native().starts_with("__editable__") && file.extension() == ".py";
  const std::string text = is_finder || file.extension() == ".pth" ? read_or_empty(file) : "";
  std::vector<fs::path> folders;
  for (const std::string_view part : is_finder ? split(text, '\'') : split_lines(text)) {
    const fs::path path = trim(part);
    if (path.is_absolute()) folders.push_back(is_finder ? path.parent_path() : path);
  }
  return folders;
}

/// For files that are too many or too large to read at each start. No program can set this time.
std::string stamp_of(const fs::path& path) {
  const auto status = status_at(-1, path);
  return status ? fmt::format("{} {}", status->size, nanoseconds(status->changed)) : "missing";
}

}  // namespace

bool WorkspaceCode::contains(const fs::path& path) const {
  return !is_beneath("/usr/bin", root_) && passes_through(path, root_);
}

void WorkspaceCode::add(const fs::path& path) {
  if (!contains(path) || !seen_.insert(path.lexically_normal()).second) return;
  if (digests_.size() > kMaxFiles)
    throw config_error(
        "It may load more than {} files from the workspace, too many to check. Install it outside "
        "the workspace.",
        kMaxFiles);
  if (!is_folder(path)) return add_file(path);
  is_installed(path) ? add_installed(path) : add_sources(path);
}

void WorkspaceCode::add_file(const fs::path& path) {
  const fs::path real = real_path(path);
  const std::string text = read_or_empty(path);
  digests_[name_of(path)] =
      fmt::format("{} {}", real.string(), text.empty() ? stamp_of(real) : sha256(text));
  for (const fs::path& file : {path.lexically_normal(), real}) {
    for (fs::path above = file.parent_path(); above != root_ && is_beneath(above, root_);
         above = above.parent_path()) {
      if (is_installed(above)) return add(above);
    }
  }
  if (is_beneath(real, root_) && text.find('\0') == std::string::npos) add_mentions(real, text);
}

void WorkspaceCode::add_mentions(const fs::path& file, std::string_view text) {
  const fs::path own_folder = file.parent_path();
  const std::string_view first_line = text.substr(0, text.find('\n'));
  const auto is_run_by = [&](std::string_view program) {
    return first_line.starts_with("#!") && tenon::contains(first_line, program);
  };
  const std::string extension = file.extension();
  const bool is_python = extension == ".py" || is_run_by("python");
  const bool is_shell =
      extension.ends_with("sh") || is_run_by("sh") || file.filename() == "package.json";
  const bool starts_python = is_shell && tenon::contains(text, "python");
  const std::vector<std::string_view> all = words_in(text);
  const std::set words(all.begin(), all.end());
  if (extension.ends_with("js") || extension.ends_with("ts") || is_run_by("node"))
    add_node_packages(own_folder, words);
  for (const std::string_view word : words) {
    if (is_python) add_import(own_folder, word);
    if (is_shell) add_for_launcher(word);
    if (starts_python) add_module(folder_, word);
    const std::string_view relative =
        word.substr(std::min(word.size(), word.find_first_not_of('/')));
    for (const fs::path& named : {own_folder / relative, folder_ / word}) {
      if (word.starts_with("./") || word.starts_with("../")) {
        add_relative_path(named, own_folder, is_shell, is_python);
      } else if (has_code_extension(word) && path_exists(named)) {
        add(named);
      }
    }
  }
}

void WorkspaceCode::add_relative_path(const fs::path& named, const fs::path& own_folder,
                                      bool is_shell, bool is_python) {
  const bool is_code =
      is_folder(named) ? !is_python : is_shell || has_code_extension(named.native());
  if (is_code && path_exists(named) && !is_beneath(own_folder, real_path(named))) add(named);
  for (const std::string_view ending : code_extensions()) {  // An import may omit or change it.
    if (const fs::path other = fs::path(named).replace_extension(ending); path_exists(other))
      add(other);
    if (const fs::path longer = named.native() + std::string(ending); path_exists(longer)) {
      add(longer);
      if (!is_folder(named)) add(named);  // It would be preferred, so it must not appear.
    }
  }
}

void WorkspaceCode::add_node_packages(const fs::path& folder,
                                      const std::set<std::string_view>& words) {
  for (fs::path above = folder; is_beneath(above, root_); above = above.parent_path()) {
    const fs::path packages = above / "node_modules";
    add(packages);
    add(above / "package.json");
    if (path_exists(packages)) {
      for (const std::string_view word : words) {  // A monorepo links its own packages here.
        const std::size_t end = word.find('/', word.starts_with('@') ? word.find('/') + 1 : 0);
        const fs::path real = real_path(packages / word.substr(0, end));
        if (!word.starts_with('.') && end != 0 && !real.empty() &&
            !tenon::contains(real.native(), "/node_modules"))
          add(real);
      }
    }
    if (above == root_) break;
  }
}

void WorkspaceCode::add_import(const fs::path& own_folder, std::string_view name) {
  add_module(own_folder, name);
  for (const fs::path& folder : std::set(search_path_)) add_module(folder, name);
}

void WorkspaceCode::add_search_folder(const fs::path& folder, std::string_view text) {
  if (!contains(folder)) return;
  search_path_.insert(folder);
  add_module_names(folder);
  for (const std::string_view word : words_in(text)) add_module(folder, word);
}

void WorkspaceCode::add_editable_installs(const fs::path& prefix, std::string_view text) {
  for (const fs::path& version : entries_of(prefix / "lib")) {
    if (!version.filename().native().starts_with("python")) continue;
    for (const fs::path& file : entries_of(version / "site-packages")) {
      for (const fs::path& folder : folders_listed_in(file)) add_search_folder(folder, text);
    }
  }
}

void WorkspaceCode::add_for_launcher(std::string_view word) {
  const Launcher* launcher = find_launcher(word);
  if (launcher == nullptr) return;
  for (fs::path above = folder_; is_beneath(above, root_); above = above.parent_path()) {
    for (const std::string_view name : launcher->reads) add(above / name);
    if (above == root_) break;
  }
  if (launcher->builds_project) add(folder_);
}

void WorkspaceCode::add_module(const fs::path& folder, std::string_view name) {
  if (!contains(folder)) return;
  add_module_names(folder);
  name.remove_prefix(std::min(name.size(), name.find_first_not_of('.')));
  const std::string top(name.substr(0, name.find_first_of("./")));
  if (top.empty()) return;
  for (const fs::path& module : {folder / (top + ".py"), folder / top, folder / "src" / top}) {
    if (module.extension() == ".py" ? path_exists(module) : is_folder(module)) add(module);
  }
}

/// Python looks here first for every import, so a new name could replace a standard module.
void WorkspaceCode::add_module_names(const fs::path& folder) {
  const auto [names, is_new] = digests_.try_emplace(
      "any new Python module in " + (name_of(folder) == "." ? "the top folder" : name_of(folder)));
  if (!is_new) return;
  for (const fs::path& entry : entries_of(folder)) {
    const std::string name = entry.filename();
    const bool is_package =
        is_folder(entry) && !tenon::contains(name, ".") && is_python_package(entry);
    if (is_package || name.ends_with(".py") || name.ends_with(".pyc") || name.ends_with(".so"))
      names->second += name + "/";
  }
}

void WorkspaceCode::add_sources(const fs::path& folder) {
  if (!seen_.insert(real_path(folder) / "*").second) return;  // Links can form a loop.
  for (const fs::path& entry : entries_of(folder)) {
    const std::string name = entry.filename();
    const bool is_output =
        name == "__pycache__" || name == ".git" ||
        (path_exists(entry / "CACHEDIR.TAG") && !is_installed(entry) && !is_python_package(entry));
    if (is_folder(entry) ? !is_output : has_code_extension(name) || is_project_file(name))
      add(entry);
  }
}

void WorkspaceCode::add_installed(const fs::path& folder) {
  std::set<std::string> stamps;
  std::error_code error;
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::skip_permission_denied, error),
       end;
       entry != end; entry.increment(error)) {
    const fs::path name = entry->path().filename();
    if (name == "__pycache__" || name == ".cache") entry.disable_recursion_pending();
    if (entry->is_symlink(error) || !entry->is_directory(error))
      stamps.insert(entry->path().string() + " " + stamp_of(entry->path()));
    if (stamps.size() > kMaxInstalledFiles)
      throw config_error("{} has more than {} files, too many to check.", folder.string(),
                         kMaxInstalledFiles);
  }
  digests_[name_of(folder)] = sha256(join(stamps, "\n"));
}

}  // namespace tenon::mcp
