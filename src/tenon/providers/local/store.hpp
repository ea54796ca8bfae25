#pragma once

#include <functional>
#include <map>
#include <stop_token>
#include <string>

#include "tenon/core/event.hpp"
#include "tenon/os/files.hpp"

namespace tenon {

/// Maps the name of each file of a model to its SHA-256, which is its key in the store.
using ModelFiles = std::map<std::string, std::string>;

/// The private engine's folder in the cache. Weights are written directly to Ollama's folder, so
/// they are stored only once. Processes share it, so change it only while holding `lock`.
class ModelStore {
 public:
  explicit ModelStore(fs::path root) : root_(std::move(root)) {}

  fs::path home() const { return root_ / "home"; }
  fs::path models() const { return root_ / "models"; }
  fs::path serving() const { return root_ / "serving"; }
  fs::path blob(const std::string& digest) const;

  bool has_model(const std::string& stored_name) const;

  /// Returns where a file is kept until it is complete and verified.
  fs::path partial(const std::string& name) const;

  /// Waits for any other process that is adding a model, and reports that. Throws Interrupted.
  Fd lock(const EventSink& emit, const std::stop_token& stop) const;

  /// Moves a complete file into the store.
  void move_in(const fs::path& file, const std::string& digest) const;

  /// Copies a file into the store, and returns its SHA-256.
  std::string add_copy(const fs::path& file, const EventSink& emit,
                       const std::stop_token& stop) const;

 private:
  fs::path root_;
};

/// Reads the rest of a file in chunks. Throws Interrupted.
void for_each_chunk(int fd, const fs::path& path, const std::stop_token& stop,
                    const std::function<void(std::string_view)>& take);

}  // namespace tenon
