#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tenon/os/files.hpp"

namespace tenon {

/// Makes an in-place rewrite atomic by first saving the old and new content. Safe to share between
/// threads and processes.
class RewriteLog {
 public:
  explicit RewriteLog(fs::path folder) : folder_(std::move(folder)) {}

  /// `file` is open for reading and writing. `appended` returns what to add to `bytes`, and is
  /// called again just before the write. If this throws, the file is unchanged.
  void rewrite(const Fd& file, const fs::path& path, std::string_view bytes,
               const std::function<std::string()>& appended) const;

  /// Keeps other tenon processes from changing the file, until the result is closed. It is empty if
  /// the state folder can't be written.
  Fd lock(const fs::path& path) const;

  /// Restores each file that a killed process left half-written. Returns messages for the user.
  std::vector<std::string> recover() const;

 private:
  fs::path folder_;
};

}  // namespace tenon
