#include "tenon/providers/local/import.hpp"

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

void create_ollama_model(const std::string& name, const ModelFiles& files, OllamaClient& ollama,
                         const std::stop_token& stop) {
  // Use a temporary name first, so that a kill can't leave the model without its template.
  const std::string draft = std::string(kStoredPrefix) + "draft:latest";
  Json digests;
  for (const auto& [file, digest] : files) digests[file] = "sha256:" + digest;
  ollama.create(draft, {{"files", digests}}, stop);
  const ModelInfo found = ollama.show(draft, stop).value();
  // Ollama's default penalty on repeated tokens corrupts copied code.
  Json settings = {{"from", draft}, {"parameters", {{"repeat_penalty", 1.0}}}};
  // Ollama 0.24 finds no chat template with tools in Qwen's GGUF files.
  if (const std::string format = qwen_call_format(found.architecture, name);
      !format.empty() && !found.has_tools) {
    settings["renderer"] = settings["parser"] = format;
    settings["parameters"]["stop"] = Json::array({"<|im_end|>"});
  }
  ollama.create(name, std::move(settings), stop);
}

}  // namespace

std::string qwen_call_format(std::string_view architecture, std::string_view name) {
  if (!architecture.starts_with("qwen")) return "";
  if (architecture.starts_with("qwen35")) return "qwen3.5";
  // Qwen3-Coder has the same architectures as models that write JSON.
  const bool is_coder = architecture.starts_with("qwen3") && contains(ascii_lower(name), "coder");
  return is_coder ? "qwen3-coder" : "qwen3-vl-instruct";
}

void import_into_ollama(const ModelSource& source, ModelFetcher& fetcher, const ModelStore& store,
                        OllamaClient& ollama, const EventSink& emit, const std::stop_token& stop) {
  if (ollama.show(source.stored_name, stop)) return;
  const Fd lock = store.lock(emit, stop);
  if (ollama.show(source.stored_name, stop)) return;  // It was added meanwhile.
  const ModelFiles files = fetcher.blobs();
  emit(ProgressEvent{"Preparing " + source.label});
  create_ollama_model(source.stored_name, files, ollama, stop);
  // Ollama converts safetensors, and from 0.30 on it also rewrites a GGUF file.
  const std::optional<ImportedModel> imported = store.imported(source.stored_name);
  for (const auto& [name, digest] : files) {
    if (imported && imported->weights != store.blob(digest)) store.remove_if_unused(digest);
  }
}

}  // namespace tenon
