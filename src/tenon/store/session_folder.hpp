#pragma once

#include <string>
#include <vector>

#include "tenon/os/files.hpp"

namespace tenon {

/// One workspace's session files. Safe to share between threads and processes.
class SessionFolder {
 public:
  static constexpr std::size_t kMaxSessions = 1000;
  static constexpr std::size_t kMaxBytes = 2'000'000'000;

  explicit SessionFolder(fs::path folder) : folder_(std::move(folder)) {}

  /// The one that was written last comes first.
  std::vector<fs::path> all() const;

  /// By its id or a part that only one id has; the latest for "". Throws Error.
  fs::path find(const std::string& id) const;

  static std::string new_id();

  /// A path for a new session. Makes room for it by deleting the oldest that are not in use,
  /// except `kept`.
  fs::path make_room(const fs::path& kept = {}) const;

  /// Both include the session's images, and ignore errors: another tenon may be deleting it too.
  static std::size_t size_of(const fs::path& session);
  static void remove(const fs::path& session);

 private:
  bool has_room() const;

  fs::path folder_;
};

}  // namespace tenon
