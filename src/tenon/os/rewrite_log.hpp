#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tenon/os/files.hpp"

namespace tenon {

/// Makes a rewrite in place all or nothing, by saving both contents first. Safe to share between
/// threads and processes.
class RewriteLog {
 public:
  explicit RewriteLog(fs::path folder) : folder_(std::move(folder)) {}

  /// `file` is open for reading and writing, at its start. If this throws, the file is as it was.
  void rewrite(const Fd& file, const fs::path& path, std::string_view bytes) const;

  /// Restores each file that a killed process left torn. Returns what to tell the user.
  std::vector<std::string> recover() const;

 private:
  fs::path folder_;
};

}  // namespace tenon
