#pragma once

#include "tenon/providers/local/fetch.hpp"
#include "tenon/providers/local/ollama.hpp"

namespace tenon {

/// Makes a source a model of Ollama's, unless it already is. Throws Error or Interrupted.
void import_into_ollama(const ModelSource& source, ModelFetcher& fetcher, const ModelStore& store,
                        OllamaClient& ollama, const EventSink& emit, const std::stop_token& stop);

/// The name of Ollama's renderer and parser for a Qwen model's calls, or "" for another model.
/// `name` is the file's. Pure.
std::string qwen_call_format(std::string_view architecture, std::string_view name);

}  // namespace tenon
