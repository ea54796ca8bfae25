// What `-m` means for the local provider. Plain values.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tenon/os/files.hpp"

namespace tenon {

/// Every model in the store has a name that starts with this.
inline constexpr std::string_view kStoredPrefix = "tenon/";

inline constexpr std::string_view kTinyModel = "HuggingFaceTB/SmolLM2-135M-Instruct";

struct HubFile {
  std::string path;
  std::size_t size = 0;
  std::string sha256 = {};  ///< Empty for a small file, for which the hub gives none.
};

struct ModelSource {
  enum class Kind { disk, hub, stored };
  Kind kind;
  std::string label;        ///< For people.
  std::string stored_name;  ///< Changes when the files on disk do.

  std::vector<fs::path> disk_files = {};

  std::string repository = {};
  std::string revision = "main";
  std::string wanted_file = {};      ///< Empty to let the listing decide.
  std::vector<HubFile> pinned = {};  ///< If known, there is no need for a listing.
};

/// `text` is a GGUF file, a safetensors folder, OWNER/REPO[/FILE.gguf], the name that `serve`
/// printed, or empty for the default model. Throws Error.
ModelSource parse_model_source(const std::string& text);

/// Which of a folder's or repository's files make up a model. Throws Error if none or several do.
std::vector<std::string> choose_model_files(const std::vector<std::string>& names,
                                            const std::string& place);

bool is_gguf(std::string_view name);
bool is_stored_name(std::string_view name);

}  // namespace tenon
