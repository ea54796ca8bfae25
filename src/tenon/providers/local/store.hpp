#pragma once

#include <functional>
#include <map>
#include <stop_token>
#include <string>

#include "tenon/core/event.hpp"
#include "tenon/os/files.hpp"

namespace tenon {

/// The files of one model: each one's name, and the SHA-256 under which the store holds it.
using ModelFiles = std::map<std::string, std::string>;

/// The private engine's folder under the cache. Weights go straight to where Ollama keeps them, so
/// they are on disk once. Processes share it: change it only while holding `lock`.
class ModelStore {
 public:
  explicit ModelStore(fs::path root) : root_(std::move(root)) {}

  fs::path home() const { return root_ / "home"; }
  fs::path models() const { return root_ / "models"; }
  fs::path serving() const { return root_ / "serving"; }
  fs::path blob(const std::string& digest) const;

  /// Where a file grows until it is whole and checked.
  fs::path partial(const std::string& name) const;

  /// Waits, with progress, for any other process that is adding a model. Throws Interrupted.
  Fd lock(const EventSink& emit, const std::stop_token& stop) const;

  /// Moves a finished file in.
  void adopt(const fs::path& file, const std::string& digest) const;

  /// Copies a file in, and returns its SHA-256.
  std::string add_copy(const fs::path& file, const EventSink& emit,
                       const std::stop_token& stop) const;

 private:
  fs::path root_;
};

/// Reads the rest of a file piece by piece. Throws Interrupted.
void for_each_piece(int fd, const fs::path& path, const std::stop_token& stop,
                    const std::function<void(std::string_view)>& take);

}  // namespace tenon
