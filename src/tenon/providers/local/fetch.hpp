#pragma once

#include "tenon/providers/local/engine_choice.hpp"
#include "tenon/providers/local/hub.hpp"

namespace tenon {

/// Asks the user whether to download a model. The question gives its name and size.
using ConfirmDownload = std::function<bool(const std::string& question)>;

class DownloadDeclined : public Error {
 public:
  using Error::Error;
};

/// Gets a model's files from the disk, the store or the hub. Borrows its arguments. Members throw
/// Error or Interrupted. Not thread-safe.
class ModelFetcher {
 public:
  /// Without `confirm`, downloads start without asking.
  ModelFetcher(const ModelSource& source, const ModelStore& store, const Environment& environment,
               const ConfirmDownload& confirm, const EventSink& emit, const std::stop_token& stop)
      : source_(source),
        store_(store),
        environment_(environment),
        confirm_(confirm),
        emit_(emit),
        stop_(stop) {}

  /// The only engine that can run the model, or "" if both can. It downloads no weights.
  std::string_view needed_engine();

  /// For llama.cpp: the GGUF file, or its first part. One on the disk is used in place.
  fs::path gguf(const EngineProgram& llama);

  /// For Ollama: the files, as blobs of the store. The caller must hold the store's lock.
  ModelFiles blobs();

 private:
  /// Empty unless the model is here in that form.
  std::vector<fs::path> local_ggufs() const;
  const std::vector<HubFile>& listing();
  ModelFiles download();
  void convert(const EngineProgram& llama, const ModelPaths& safetensors);

  const ModelSource& source_;
  const ModelStore& store_;
  const Environment& environment_;
  const ConfirmDownload& confirm_;
  const EventSink& emit_;
  const std::stop_token& stop_;
  std::vector<HubFile> listing_;
};

}  // namespace tenon
