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
  // Only llama.cpp has these two.
  std::string version = {};
  int build = 0;  ///< 0 if it was built without its number.
};

struct EngineSearch {
  Environment environment;
  fs::path folder;  ///< The user's folder for the engines that tenon installs.
  bool may_install = true;
};

/// `wanted` is an engine's name, or "auto". Programs on PATH come first, and llama.cpp before
/// Ollama. Then come those that tenon installs: with the scripts in TENON_LLAMA_CPP_INSTALLER and
/// TENON_ENGINE_INSTALLER, which ./tenon sets, or else with those that were installed with it.
/// Throws Error or Interrupted.
EngineProgram find_engine(std::string_view wanted, const EngineSearch& search,
                          const EventSink& emit, const std::stop_token& stop);

/// From the output of `llama-server --version`. Pure.
int llama_build_in(std::string_view version);

}  // namespace tenon
