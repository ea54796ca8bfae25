#include "tenon/providers/local/import.hpp"

#include <fmt/format.h>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/providers/local/hub.hpp"

namespace tenon {
namespace {

/// Ollama's default penalty on repeated tokens corrupts copied code.
Json usual_settings() { return {{"parameters", {{"repeat_penalty", 1.0}}}}; }

/// Ollama 0.24 finds no chat template with tools in Qwen's GGUF files; its own renderer fits them.
Json qwen_settings() {
  Json settings = usual_settings();
  settings["renderer"] = settings["parser"] = "qwen3-vl-instruct";
  settings["parameters"]["stop"] = Json::array({"<|im_end|>"});
  return settings;
}

void require_gguf(const fs::path& file) {
  if (read_up_to(open_for_reading(file).get(), 4, file.native()) != "GGUF") {
    throw Error(ErrorKind::config, file.string() + " is not a GGUF file.");
  }
}

}  // namespace

ModelInfo Importer::ensure(const ModelSource& source) const {
  if (const auto info = ollama.show(source.stored_name, stop)) return *info;
  const Fd lock = store.lock(emit, stop);
  if (const auto info = ollama.show(source.stored_name, stop)) return *info;  // Added meanwhile.
  if (source.kind == ModelSource::Kind::stored) {
    throw config_error("The store has no model {}.", source.label);
  }
  const ModelFiles files = source.kind == ModelSource::Kind::disk ? copy(source) : download(source);
  emit(ProgressEvent{"Preparing " + source.label});
  ModelInfo info = create(source.stored_name, files);
  if (!is_gguf(files.begin()->first)) {  // Ollama has converted them to its own GGUF.
    for (const auto& [name, digest] : files) fs::remove(store.blob(digest));
  }
  return info;
}

ModelFiles Importer::copy(const ModelSource& source) const {
  const fs::path& first = source.disk_files.front();
  if (source.disk_files.size() == 1 && first.extension() != ".safetensors") {
    require_gguf(first);
    return {{"model.gguf", store.add_copy(first, emit, stop)}};
  }
  ModelFiles files;
  for (const fs::path& file : source.disk_files) {
    files[file.filename()] = store.add_copy(file, emit, stop);
  }
  return files;
}

ModelFiles Importer::download(const ModelSource& source) const {
  Hub hub(environment);
  const std::vector<HubFile> wanted = hub.files_of(source, stop);
  std::size_t size = 0;
  for (const HubFile& file : wanted) size += file.size;
  const std::string what =
      fmt::format("{} ({}) from {}", source.label, human_size(size), hub.url());
  if (confirm && !confirm("Download " + what + "?")) {
    throw config_error("{} was not downloaded.", source.label);
  }
  emit(ProgressEvent{"Downloading " + what});
  ModelFiles files;
  for (const HubFile& file : wanted) {
    files[is_gguf(file.path) ? "model.gguf" : file.path] =
        hub.download(source, file, store, emit, stop);
  }
  return files;
}

ModelInfo Importer::create(const std::string& name, const ModelFiles& files) const {
  // Use a temporary name first, so that a kill can't leave the model without its template.
  const std::string draft = std::string(kStoredPrefix) + "draft:latest";
  Json digests;
  for (const auto& [file, digest] : files) digests[file] = "sha256:" + digest;
  ollama.create(draft, {{"files", digests}}, stop);
  const ModelInfo found = ollama.show(draft, stop).value();
  const bool needs_qwen = found.architecture.starts_with("qwen") && !found.has_tools;
  Json settings = needs_qwen ? qwen_settings() : usual_settings();
  settings["from"] = draft;
  ollama.create(name, std::move(settings), stop);
  return ollama.show(name, stop).value();
}

}  // namespace tenon
