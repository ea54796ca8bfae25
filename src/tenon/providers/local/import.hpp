#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "tenon/providers/local/ollama.hpp"
#include "tenon/providers/local/source.hpp"
#include "tenon/providers/local/store.hpp"

namespace tenon {

/// Asks the user whether to download a model. The question gives its name and size.
using ConfirmDownload = std::function<bool(const std::string& question)>;

/// Turns a source into a model in the store. Borrows its members for one call of `ensure`.
struct Importer {
  const ModelStore& store;
  OllamaClient& ollama;
  const Environment& environment;
  const ConfirmDownload& confirm;  ///< If empty, downloads start without asking.
  const EventSink& emit;
  const std::stop_token& stop;

  /// Does nothing if the store has the model. Throws Error or Interrupted.
  ModelInfo ensure(const ModelSource& source) const;

 private:
  ModelFiles copy(const ModelSource& source) const;
  ModelFiles download(const ModelSource& source) const;
  ModelInfo create(const std::string& name, const ModelFiles& files) const;
};

}  // namespace tenon
