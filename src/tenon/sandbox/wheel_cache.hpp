#pragma once

#include <map>
#include <set>
#include <stop_token>

#include "tenon/os/files.hpp"
#include "tenon/os/workspace.hpp"

namespace tenon {

/// The user's folder of unpacked Python packages, as uv keeps it. uv does not follow a link to a
/// folder, and the whole cache is too large to mirror, so this mirrors only the packages that a
/// project or a command names. Not thread-safe.
class WheelCache {
 public:
  /// `name` is its path in the commands' home.
  WheelCache(std::string name, fs::path source)
      : name_(std::move(name)), source_(std::move(source)) {}

  /// For a command that runs in `folder`. Throws Interrupted.
  void mirror_wanted(const Workspace& home, std::string_view command, const fs::path& folder,
                     const std::stop_token& stop);

 private:
  void list_packages(const std::stop_token& stop);

  std::string name_;
  fs::path source_;
  bool is_listed_ = false;
  std::map<std::string, std::string> unmirrored_;  ///< "name_version" by the name of its folder.
  std::set<std::string> handled_;                  ///< Commands, each with its project's state.
};

}  // namespace tenon
