#include "tenon/store/workspace_folder.hpp"

#include "tenon/core/json.hpp"
#include "tenon/os/file_identity.hpp"
#include "tenon/store/session_folder.hpp"
#include "tenon/store/session_summary.hpp"

namespace tenon {
namespace {

constexpr int kMarkerVersion = 1;

/// The path is not in the JSON, because it need not be UTF-8.
struct Marker {
  fs::path path;
  std::string identity;        ///< Of the workspace; "" if its file system has none that lasts.
  std::string state_identity;  ///< Of the state. It differs after the state has been copied.
  std::size_t mount_size;      ///< How many bytes of the path name its mount point.
};

std::optional<Marker> read_marker(const fs::path& folder) {
  const std::string text = read_or_empty(folder / kMarkerName);
  const Json json = json_or_null(text.substr(0, text.find('\n')));
  if (integer_member(json, "version") != kMarkerVersion) return std::nullopt;
  return Marker{text.substr(text.find('\n') + 1), string_member(json, "identity"),
                string_member(json, "state"),
                static_cast<std::size_t>(integer_member(json, "mount"))};
}

/// A link to the folder's name, so that a start need not search for a renamed workspace.
fs::path link_for(const fs::path& folder, const std::string& identity) {
  return folder.parent_path().parent_path() / "identities" / identity;
}

void point_to(const fs::path& folder, const std::string& identity) {
  if (identity.empty()) return;
  const fs::path link = link_for(folder, identity);
  make_private_folders(link.parent_path());
  try_remove(link);
  std::error_code made_by_another;
  fs::create_symlink(folder.lexically_relative(link.parent_path()), link, made_by_another);
}

void write_marker(const fs::path& folder, const fs::path& root) {
  make_private_folders(folder);
  const std::string identity = settled_identity(root);
  const Json json = {{"version", kMarkerVersion},
                     {"identity", identity},
                     {"state", settled_identity(folder.parent_path())},
                     {"mount", mount_point_of(root).native().size()}};
  write_private_file(folder / kMarkerName, to_text(json) + "\n" + root.native());
  point_to(folder, identity);
}

void set_aside_unless_ours(const fs::path& folder, const fs::path& root,
                           const std::string& identity) {
  const std::optional<Marker> marker = read_marker(folder);
  if (!path_exists(folder)) return;
  if (marker && marker->identity == identity)
    return write_marker(folder, root);  // The state was copied.
  // Without identities that can be compared, the path is all that there is to go by.
  if (!marker || marker->identity.empty() ||
      marker->state_identity != file_identity(folder.parent_path())) {
    if (marker || !path_exists(folder / kMarkerName)) write_marker(folder, root);
    return;
  }
  const fs::path aside = folder.string() + "-" + random_hex(8);
  fs::rename(folder, aside);
  point_to(aside, marker->identity);
}

void move_in_if_renamed(const fs::path& folder, const fs::path& root, const std::string& identity) {
  std::error_code missing;
  const fs::path earlier =
      folder.parent_path() / fs::read_symlink(link_for(folder, identity), missing).filename();
  const std::optional<Marker> marker = missing ? std::nullopt : read_marker(earlier);
  if (path_exists(folder) || !marker || marker->identity != identity) return;
  if (marker->path != root && file_identity(marker->path) == identity)
    return;  // It is mounted twice.
  fs::rename(earlier, folder);
  write_marker(folder, root);
}

/// Finds the workspace if a folder on its path was renamed, or moved into a folder next to it.
fs::path find_renamed(const Marker& marker) {
  constexpr std::size_t kMaxTried = 20'000;
  std::size_t tried = 0;
  for (fs::path folder = marker.path; folder.has_relative_path(); folder = folder.parent_path()) {
    std::error_code error;
    for (fs::directory_iterator entry(folder.parent_path(), error), end;
         entry != end && ++tried < kMaxTried; entry.increment(error)) {
      fs::path other = folder == marker.path
                           ? entry->path()
                           : entry->path() / marker.path.lexically_relative(folder);
      if (file_identity(other) == marker.identity) return other;
      other = entry->path() / marker.path.lexically_relative(folder.parent_path());
      if (file_identity(other) == marker.identity) return other;
    }
  }
  return {};
}

}  // namespace

void follow_workspace(const fs::path& folder, const fs::path& root) {
  const std::string identity = file_identity(root);
  const std::optional<Marker> marker = read_marker(folder);
  const bool is_current = marker && marker->identity == identity &&
                          marker->state_identity == file_identity(folder.parent_path());
  if (identity.empty() || is_current) return;
  if (!path_exists(folder) && !status_at(-1, link_for(folder, identity))) return;
  try {
    const Fd lock = wait_for_lock(folder.parent_path().parent_path() / "workspaces.lock");
    set_aside_unless_ours(folder, root, identity);
    move_in_if_renamed(folder, root, identity);
  } catch (const std::system_error&) {  // Whatever writes to the state next reports it.
  }
}

void mark_workspace_folder(const fs::path& folder, const fs::path& root) {
  try {
    if (!path_exists(folder / kMarkerName)) write_marker(folder, root);
  } catch (const std::system_error&) {  // As above.
  }
}

WorkspaceLocation locate_workspace(const fs::path& folder) {
  using Status = WorkspaceLocation::Status;
  const Marker marker = read_marker(folder).value_or(Marker{"", "", "", 1});
  fs::path path = marker.path;
  if (const auto sessions =
          path.empty() ? SessionFolder(folder / "sessions").all() : std::vector<fs::path>();
      !sessions.empty())
    path = workspace_of_session(sessions.front());
  if (path.empty()) return {path, Status::unknown};
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (status.type() == fs::file_type::none) return {path, Status::unknown};
  const bool can_compare =
      !marker.identity.empty() && marker.state_identity == file_identity(folder.parent_path());
  if (fs::is_directory(status) &&
      (!can_compare || file_identity(real_path(path)) == marker.identity))
    return {path, Status::present};
  if (fs::path renamed = can_compare ? find_renamed(marker) : fs::path(); !renamed.empty())
    return {renamed, Status::present};
  // Without a marker the mount point is not known, but an unmounted one is empty or missing.
  if (marker.path.empty() && newest_first(path.parent_path()).empty())
    return {path, Status::unknown};
  const fs::path mount = path.native().substr(0, marker.mount_size);
  return {path, mount_point_of(mount) == mount ? Status::gone : Status::unknown};
}

void remove_workspace_folder(const fs::path& folder) {
  std::error_code missing;
  if (const auto marker = read_marker(folder);
      marker &&
      fs::read_symlink(link_for(folder, marker->identity), missing).filename() == folder.filename())
    try_remove(link_for(folder, marker->identity));
  // The marker goes last, so that a kill leaves nothing whose owner is unknown.
  for (const fs::path& entry : newest_first(folder)) {
    if (entry.filename() != kMarkerName) remove_tree(entry);
  }
  remove_tree(folder);
}

}  // namespace tenon
