#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "tenon/os/files.hpp"
#include "tenon/os/workspace.hpp"

namespace tenon {

/// The folder, outside the workspace, in which long output waits to be read. Thread-safe.
class SavedOutputs {
 public:
  static constexpr std::size_t kMaxFileBytes = 64'000'000;
  static constexpr std::size_t kMaxFolderBytes = 256'000'000;
  static constexpr std::chrono::days kMaxAge{7};

  explicit SavedOutputs(fs::path folder) : path_(std::move(folder)) {}

  struct File {
    fs::path path;
    Fd fd;
  };

  /// A new file. Makes room for it by deleting the oldest.
  File create() const;

  /// The folder, if `path` is in it; else null. Lasts as long as this.
  const Workspace* folder_of(const std::string& path);

 private:
  fs::path path_;
  std::mutex opening_;
  std::optional<Workspace> folder_;
};

}  // namespace tenon
