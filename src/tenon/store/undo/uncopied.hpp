// The folders that undo does not copy: repositories, packages, build output and caches. Programs
// run what is in them, so undo still finds out what a task did there, from names and times alone.
#pragma once

#include <map>
#include <set>

#include "tenon/os/files.hpp"
#include "tenon/store/undo/file_state.hpp"

namespace tenon {

/// Whether a tool can rebuild a folder with this name.
bool is_rebuildable_name(std::string_view name);

/// Whether a marker file, and the rest of the folder too, shows that a tool made it. A marker alone
/// is not enough, because an in-source build leaves one among the sources.
bool is_generated_folder(const fs::path& folder);

/// For caches that change at every test run, and are not worth a line in a report.
bool is_cache(const InsidePath& path);

/// A change to such a cache, of which undo has no copy.
bool is_cache_change(const Change& change);

/// Whether a file beneath `folder` changed after `time`, apart from caches. Throws Interrupted.
bool has_newer_files(const Workspace& workspace, const InsidePath& folder, std::int64_t time);

/// The names in some folders at one moment. Borrows the workspace. Members throw Interrupted.
class Inventory {
 public:
  /// In all folders together. A new file beyond this counts as changed, so undo does not remove it.
  static constexpr std::size_t kMaxNames = 500'000;

  /// With `lists_names` false, it knows no names, as for a task that was killed.
  Inventory(const Workspace& workspace, const std::vector<InsidePath>& folders, bool lists_names,
            const std::stop_token& stop);

  /// Returns what was created, changed or deleted since, at times for which `counts` is true.
  std::vector<Change> changes(const std::function<bool(std::int64_t time)>& counts) const;

 private:
  const Workspace& workspace_;
  std::map<std::string, std::optional<std::set<std::string>>> names_;  ///< By folder.
};

}  // namespace tenon
