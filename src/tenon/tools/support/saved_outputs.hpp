#pragma once

#include <chrono>

#include "tenon/os/files.hpp"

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

  /// A new file, open for reading and appending. Makes room for it by deleting the oldest that
  /// are no longer open.
  File create() const;
  /// The file is named by its content, so that a replay gives the same result.
  fs::path save(std::string_view bytes) const;

 private:
  fs::path path_;
};

}  // namespace tenon
