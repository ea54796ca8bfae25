// Converts SmolLM3's safetensors to GGUF. Ollama converts other models, but not this one, and its
// publisher's repository has no GGUF file.
#pragma once

#include "tenon/providers/local/store.hpp"

namespace tenon {

/// `config` is the text of a model's config.json. Pure.
bool is_smollm3(std::string_view config);

/// The weights keep their 16 bits. Throws Error, std::system_error or Interrupted.
void write_smollm3_gguf(const ModelPaths& files, const fs::path& output, const EventSink& emit,
                        const std::stop_token& stop);

}  // namespace tenon
