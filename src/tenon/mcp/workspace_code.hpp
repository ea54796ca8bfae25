#pragma once

#include <map>
#include <set>

#include "tenon/os/files.hpp"

namespace tenon::mcp {

/// Collects the workspace's files that a program may load, starting from those that it names.
/// Members throw Error above the limits. Not thread-safe.
class WorkspaceCode {
 public:
  static constexpr std::size_t kMaxFiles = 20'000;
  static constexpr std::size_t kMaxInstalledFiles = 500'000;

  /// Maps a path in the workspace to a digest of its content. A path that is missing but would be
  /// loaded is there too, so that its creation is a change.
  using Digests = std::map<std::string, std::string>;

  /// `folder` is the program's working folder.
  WorkspaceCode(fs::path root, fs::path folder)
      : root_(std::move(root)), folder_(std::move(folder)) {}

  /// Whether a command could change what the path leads to.
  bool contains(const fs::path& path) const;

  /// Adds a file and the source files that it mentions, or a folder's source files.
  void add(const fs::path& path);

  /// Adds what a launcher reads from the working folder, if `word` names one.
  void add_for_launcher(std::string_view word);

  /// Adds the Python module of that name in `folder`, and the names of all modules there.
  void add_module(const fs::path& folder, std::string_view name);

  /// Makes Python search `folder` for imports, and adds the modules there that `text` mentions.
  void add_search_folder(const fs::path& folder, std::string_view text);

  /// Does that for each folder that an editable install has added to the Python at `prefix`.
  void add_editable_installs(const fs::path& prefix, std::string_view text);

  const fs::path& folder() const { return folder_; }
  void set_folder(fs::path folder) { folder_ = std::move(folder); }
  const Digests& digests() const { return digests_; }

 private:
  void add_file(const fs::path& path);
  void add_mentions(const fs::path& file, std::string_view text);
  void add_relative_path(const fs::path& named, const fs::path& own_folder, bool is_shell,
                         bool is_python);
  void add_node_packages(const fs::path& folder, const std::set<std::string_view>& words);
  void add_import(const fs::path& own_folder, std::string_view name);
  void add_sources(const fs::path& folder);
  void add_installed(const fs::path& folder);
  void add_module_names(const fs::path& folder);
  std::string name_of(const fs::path& path) const {
    return path.lexically_normal().lexically_relative(root_);
  }

  fs::path root_;
  fs::path folder_;
  Digests digests_;
  std::set<fs::path> seen_;
  std::set<fs::path> search_path_;
};

}  // namespace tenon::mcp
