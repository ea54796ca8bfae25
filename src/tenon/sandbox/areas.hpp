#pragma once

#include <list>
#include <mutex>
#include <set>

#include "tenon/os/git_repository.hpp"
#include "tenon/sandbox/guarded_paths.hpp"

namespace tenon {

/// A folder that tools and commands may use, with its guards.
struct Area {
  GuardedPaths paths;
  Access access;

  const Workspace& tree() const { return paths.workspace(); }
  const fs::path& root() const { return tree().root(); }
};

/// A path in an area. It borrows the area.
struct Place {
  const Area* area;
  InsidePath path;

  const Workspace& tree() const { return area->tree(); }
  /// As the model and rules know it: relative within the workspace's repository, or else absolute.
  std::string name() const { return area->paths.name_of(path); }
  Fd open_file() const { return tree().open_file(path); }
  std::optional<FileStatus> status() const { return tree().status(path); }
  Place operator/(std::string_view child) const { return {area, path / child}; }
};

struct AreaOptions {
  GuardOptions guards = {};
  std::optional<Repository> repository = {};
  std::vector<const Workspace*> added = {};  ///< Writable. They are borrowed.
  std::vector<fs::path> readable = {};
  fs::path outputs = {};  ///< Where long output and the logs of jobs are.
  /// Whether commands see the temporary folder as /tmp.
  std::function<bool()> has_private_tmp = [] { return false; };
};

/// All the folders that file tools may use: the workspace, its repository, those that the user
/// added, the commands' temporary folder and the saved outputs. Every path from a model goes
/// through this. Borrows the workspace. Const members are thread-safe.
class Areas {
 public:
  /// Throws Error if a folder can't be used.
  Areas(const Workspace& workspace, AreaOptions options);

  const Area& workspace() const { return folders_.front(); }
  /// The user's folders, the workspace first. Each comes before those that contain it.
  const std::list<Area>& folders() const { return folders_; }
  const std::optional<Repository>& repository() const { return options_.repository; }
  const fs::path& outputs() const { return options_.outputs; }
  /// The first call creates it, and the destructor removes it.
  const fs::path& temporary() const { return scratch().root(); }

  /// Whether a command could change what the absolute `path` leads to.
  bool is_exposed(const fs::path& path) const;

  /// Says where a path leads, whether or not it is guarded. Throws Refusal if that is in no area.
  Place locate(std::string_view path, Workspace::LastLink last = Workspace::LastLink::follow) const;

  /// These also throw Refusal if it is guarded.
  Place for_reading(std::string_view path) const;
  Place for_writing(std::string_view path) const;

  /// While this is on, every folder is readable, under the same hiding.
  void open_everywhere(bool is_open);

 private:
  Area make_area(const Workspace& tree, Access access) const;
  void learn_secrets_near(const Place& place) const;
  const Area& scratch() const;
  const Area* outputs_area(const fs::path& path) const;
  std::optional<fs::path> in_scratch(const fs::path& path) const;
  /// Also returns the path in the form that the area resolves.
  std::pair<const Area*, std::string> route_exactly(std::string_view path,
                                                    Workspace::LastLink last) const;
  /// A path that does not exist leads to the one that looks the same, if there is one.
  std::pair<const Area*, std::string> route(
      std::string_view path, Workspace::LastLink last = Workspace::LastLink::follow) const;

  AreaOptions options_;
  fs::path root_;
  mutable std::mutex mutex_;  ///< Protects what is made when it is first needed.
  mutable std::optional<TemporaryFolder> temporary_;
  mutable std::list<Workspace> trees_;
  std::list<Area> folders_;
  mutable std::optional<Area> scratch_;
  mutable std::optional<Area> outputs_;
  std::optional<Area> everywhere_;
  mutable std::mutex learning_;
  mutable std::set<std::pair<const Area*, std::string>> learned_;  ///< Folders.
};

}  // namespace tenon
