#pragma once

#include "tenon/providers/local/server_process.hpp"

namespace tenon {

inline constexpr std::string_view kLlamaCpp = "llamacpp";
inline constexpr std::string_view kOllama = "ollama";

/// The oldest llama.cpp that has every flag and route which tenon uses.
inline constexpr int kLeastLlamaBuild = 8500;

struct EngineProgram {
  std::string_view engine;  ///< kLlamaCpp or kOllama.
  fs::path path;
  std::string version = {};  ///< Like the next, only of llama.cpp.
  int build = 0;             ///< 0 if it was built without its number.
};

/// `wanted` is an engine's name, or "auto". Programs on PATH come first, and llama.cpp before
/// Ollama. Then come those in libexec beside this program's folder, where the scripts in
/// TENON_LLAMA_CPP_INSTALLER and TENON_ENGINE_INSTALLER, which ./tenon sets, install them. Throws
/// Error or Interrupted.
EngineProgram find_engine(std::string_view wanted, const Environment& environment,
                          const EventSink& emit, const std::stop_token& stop);

/// From the output of `llama-server --version`. Pure.
int llama_build_in(std::string_view version);

}  // namespace tenon
