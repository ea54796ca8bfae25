#pragma once

#include <map>
#include <set>

#include "tenon/sandbox/users_setup.hpp"
#include "tenon/sandbox/wheel_cache.hpp"

namespace tenon {

/// The home folder of a workspace's commands. It lasts between sessions, so their caches stay warm.
/// It has copies of the user's settings, and links to what commands may read in the real home.
/// Borrows the setup. Not thread-safe.
class PrivateHome {
 public:
  /// Creates the folder if it is missing, and copies the settings. Throws std::runtime_error.
  PrivateHome(const fs::path& folder, const UsersSetup& setup);

  const fs::path& path() const { return tree_.root(); }

  /// Grants reading the user's downloads, and the files that their settings name.
  void add_downloads(MountPlan& mounts) const;

  /// Makes `~/NAME` lead to each granted path in the real home.
  void link_grants(const MountPlan& mounts);

  /// Once in a session for each ecosystem that the command may use. Throws Interrupted.
  void link_downloads(std::string_view command, const fs::path& folder,
                      const std::stop_token& stop);

  /// Without a text, it removes a copy that an earlier session made. Ignores failures.
  void copy_settings(const std::string& name, const std::optional<std::string>& text) const;

  /// Variables that name a place in one of `areas` stay as they are.
  void set_variables(Environment& environment, const Areas& areas) const;

 private:
  const UsersSetup& setup_;
  Workspace tree_;
  MountPlan readable_;
  std::map<const Ecosystem*, std::vector<UsersSetup::Download>> unlinked_;
  std::multimap<const Ecosystem*, WheelCache> wheels_;
  fs::path gradle_cache_;
  std::set<fs::path> linked_;
};

}  // namespace tenon
