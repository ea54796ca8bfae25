// What `-m` means for the local provider. Plain values.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tenon/os/files.hpp"

namespace tenon {

/// Every model in the store has a name that starts with this.
inline constexpr std::string_view kStoredPrefix = "tenon/";

inline constexpr std::string_view kFallbackModel = "HuggingFaceTB/SmolLM3-3B";
inline constexpr std::string_view kTinyModel = "HuggingFaceTB/SmolLM2-135M-Instruct";

struct HubFile {
  std::string path;
  std::size_t size = 0;
  std::string sha256 = {};  ///< Empty for a small file, for which the hub gives none.
};

struct ModelSource {
  enum class Kind { disk, hub, stored };
  Kind kind;
  std::string label;        ///< Shown to the user.
  std::string stored_name;  ///< Changes when the files on disk do.

  std::vector<fs::path> disk_files = {};

  std::string repository = {};
  std::string revision = "main";
  std::string wanted_file = {};      ///< If empty, it is chosen from the repository's listing.
  std::string quantisation = {};     ///< As in OWNER/REPO:Q8_0.
  std::vector<HubFile> pinned = {};  ///< If set, no listing is requested.
};

/// `text` is a GGUF file, a safetensors folder, OWNER/REPO[/FILE.gguf or :QUANTISATION], the name
/// that `serve` printed, or empty for the default model. Throws Error.
ModelSource parse_model_source(const std::string& text);

/// Returns the files of a folder or repository that form a model. Throws Error unless there is
/// exactly one model.
std::vector<std::string> choose_model_files(const std::vector<std::string>& names,
                                            const std::string& place,
                                            const std::string& quantisation = "");

/// The names of all parts of a model that is split, as in a-00001-of-00003.gguf. Otherwise just
/// `name`.
std::vector<std::string> parts_of_gguf(const std::string& name);

bool is_gguf(std::string_view name);
bool is_stored_name(std::string_view name);

}  // namespace tenon
