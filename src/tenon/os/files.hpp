// tenon's own files: settings, state and caches. The model's paths go through Workspace instead.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/os/fd.hpp"

namespace tenon {

namespace fs = std::filesystem;

/// Returns nothing if `path` is not a regular file. Throws if it is unreadable or too large.
std::optional<std::string> read_small_file(const fs::path& path, std::size_t max_bytes = 1'000'000);

/// Like read_small_file, but returns "" for any failure.
std::string read_or_empty(const fs::path& path);

Fd open_for_reading(const fs::path& path);

/// Opens a folder as a working folder, or as the base of relative paths.
Fd open_folder(const fs::path& path);

/// Opens a file for reading and appending. If it is missing, creates it for its owner only.
Fd open_for_appending(const fs::path& path);

/// Creates a file for writing. Throws if it exists.
Fd create_file(const fs::path& path, unsigned mode = 0600);

/// Creates a file without a name, for reading and appending, on the file system of `folder`.
Fd create_unnamed_file(const fs::path& folder);

/// Creates an empty file for its owner only, if possible. It does not open the file, because
/// closing it would release the POSIX locks that this process holds on it.
void ensure_private_file(const fs::path& path);

bool is_readable(const fs::path& path);

// These treat any error as a missing path, and never throw.
bool path_exists(const fs::path& path);
fs::path real_path(const fs::path& path);  ///< With no link in it; empty if it is missing.
void try_remove(const fs::path& path);
void remove_tree(const fs::path& path);  ///< Also removes folders that are read-only.
/// In nanoseconds since 1970, without following a final link. 0 if the file system has none.
std::int64_t birth_time(const fs::path& path);

bool is_beneath(const fs::path& path,
                const fs::path& folder);  ///< Or equal. It only compares names.

/// Matches a shell pattern, in which `*` also matches a slash.
bool matches_glob(const std::string& pattern, const std::string& text);

/// Creates `path` and its missing parents, for their owner only.
void make_private_folders(const fs::path& path);
void make_private_folders(const fs::path& path, std::error_code& error);

/// Creates or replaces a file atomically, for its owner only. The file is locked, as by try_lock,
/// from before it gets its name until the returned descriptor is closed.
Fd write_private_file(const fs::path& path, std::string_view bytes);

enum class LockType { shared, exclusive };

/// Locks an open file until it is closed. Returns false if another process holds a conflicting
/// lock.
bool try_lock(const Fd& file, LockType type);

/// Takes an exclusive lock that lasts until the descriptor is closed, so it can't outlive the
/// process. Returns nothing if another process holds it.
std::optional<Fd> try_lock(const fs::path& path);

/// Like try_lock, but waits for a lock that other processes hold only briefly.
Fd wait_for_lock(const fs::path& path);

/// Ensures that a folder's new entries survive a power failure.
void sync_folder(const fs::path& folder);

/// Returns a folder's entries by modification time, or none if the folder is missing.
std::vector<fs::path> newest_first(const fs::path& folder);

/// Opens with O_PATH. The result is empty if the path is missing or contains a link.
Fd open_without_links(const fs::path& path);

/// True if the path, or as much of it as exists, certainly has no link in it.
bool is_free_of_links(const fs::path& path);

std::string random_hex(std::size_t digits);

/// A new private folder, which the destructor removes with its content.
class TemporaryFolder {
 public:
  /// The name is `prefix` and some random digits.
  explicit TemporaryFolder(const fs::path& prefix);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const fs::path& path() const { return path_; }

  /// Removes the folders that this user's killed tenon processes have left in `parent`.
  static void remove_abandoned(const fs::path& parent);

 private:
  fs::path path_;
  Fd lock_;
};

}  // namespace tenon
