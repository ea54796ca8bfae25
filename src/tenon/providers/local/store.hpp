#pragma once

#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "tenon/core/event.hpp"
#include "tenon/os/files.hpp"

namespace tenon {

/// Maps the name of each file of a model to its SHA-256, which is its key in the store.
using ModelFiles = std::map<std::string, std::string>;

using ModelPaths = std::map<std::string, fs::path>;

/// A model that Ollama has.
struct ImportedModel {
  fs::path weights;  ///< A GGUF file.
  bool is_unquantised;
};

/// The engines' folder in the cache. Weights are stored once, among Ollama's blobs, and both
/// engines use them there. Processes share it, so add blobs only while holding `lock`.
class ModelStore {
 public:
  explicit ModelStore(fs::path root) : root_(std::move(root)) {}

  fs::path home() const { return root_ / "home"; }
  fs::path models() const { return root_ / "models"; }
  fs::path serving() const { return root_ / "serving"; }
  fs::path sockets() const { return root_ / "sockets"; }
  fs::path states() const { return root_ / "states"; }
  fs::path notes() const { return root_ / "notes"; }
  fs::path blob(const std::string& digest) const;

  bool has_model(const std::string& stored_name) const {
    return imported(stored_name) || !linked_files(stored_name).empty();
  }
  std::optional<ImportedModel> imported(const std::string& stored_name) const;

  /// Records which GGUF files a model has, as links with the files' own names.
  void link(const std::string& stored_name, const ModelPaths& files) const;
  /// Those links, in order. Empty if one leads nowhere.
  std::vector<fs::path> linked_files(const std::string& stored_name) const;

  /// Keeps a blob that a link or one of Ollama's models needs.
  void remove_if_unused(const std::string& digest) const;

  /// Returns where a file is kept until it is complete and verified.
  fs::path partial(const std::string& name) const;

  /// Waits for any other process that is adding a model, and reports that. Throws Interrupted.
  Fd lock(const EventSink& emit, const std::stop_token& stop) const;

  /// Moves a complete file into the store.
  void move_in(const fs::path& file, const std::string& digest) const;

  /// Copies a file into the store, unless it is a blob, and returns its SHA-256.
  std::string add_copy(const fs::path& file, const EventSink& emit,
                       const std::stop_token& stop) const;

 private:
  fs::path manifests() const { return models() / "manifests/registry.ollama.ai"; }
  fs::path links_of(const std::string& stored_name) const;

  fs::path root_;
};

/// Reads the rest of a file in chunks. Throws Interrupted.
void for_each_chunk(int fd, const fs::path& path, const std::stop_token& stop,
                    const std::function<void(std::string_view)>& take);

}  // namespace tenon
