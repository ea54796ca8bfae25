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

/// Nothing if there is no regular file at `path`. Throws if it is unreadable or too large.
std::optional<std::string> read_small_file(const fs::path& path, std::size_t max_bytes = 1'000'000);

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

/// Matches a shell pattern, in which `*` also matches a slash.
bool matches_glob(const std::string& pattern, const std::string& text);

/// Makes `path` and its missing parents, for their owner alone.
void make_private_folders(const fs::path& path);
void make_private_folders(const fs::path& path, std::error_code& error);

/// Creates or replaces a file in one step, for its owner alone. It is locked, as by try_lock, from
/// before it has its name until the returned descriptor closes.
Fd write_private_file(const fs::path& path, std::string_view bytes);

enum class LockType { shared, exclusive };

/// Locks an open file until it is closed. Returns false if another process holds a conflicting
/// lock.
bool try_lock(const Fd& file, LockType type);

/// An exclusive lock that lasts as long as the descriptor, so it can't outlive its process.
/// Nothing if another holds it.
std::optional<Fd> try_lock(const fs::path& path);

/// The same, for a lock that others hold only for a moment.
Fd wait_for_lock(const fs::path& path);

/// Makes a new name in a folder last through a power cut.
void sync_folder(const fs::path& folder);

/// A folder's entries, by when they were last written. None if it is missing.
std::vector<fs::path> newest_first(const fs::path& folder);

/// For the path alone (O_PATH). None if it is missing, or has a link anywhere in it.
Fd open_without_links(const fs::path& path);

std::string random_hex(std::size_t digits);

/// A new private folder, removed with all that it holds when this goes. Making one also removes
/// those with the same prefix that killed processes of this user left behind.
class TemporaryFolder {
 public:
  /// The name is `prefix` and some random digits.
  explicit TemporaryFolder(const fs::path& prefix);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
  Fd lock_;
};

}  // namespace tenon
