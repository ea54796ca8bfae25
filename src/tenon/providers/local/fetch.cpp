#include "tenon/providers/local/fetch.hpp"

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/scope_exit.hpp"
#include "tenon/core/text.hpp"
#include "tenon/providers/local/smollm3.hpp"

namespace tenon {
namespace {

void require_gguf(const fs::path& file) {
  if (read_up_to(open_for_reading(file).get(), 4, file.native()) != "GGUF")
    throw Error(ErrorKind::config, file.string() + " is not a GGUF file.");
}

ModelPaths by_name(const std::vector<fs::path>& files) {
  ModelPaths paths;
  for (const fs::path& file : files) paths[file.filename()] = file;
  return paths;
}

fs::path quantiser_of(const EngineProgram& llama) {
  fs::path quantiser = real_path(llama.path).replace_filename("llama-quantize");
  if (!path_exists(quantiser))
    throw config_error("This model must be converted, which needs {}.", quantiser.string());
  return quantiser;
}

/// The 16-bit copy and the smaller one exist together, and the smaller one has under a third of the
/// size.
void require_room_to_convert(const ModelPaths& safetensors, const fs::path& target) {
  std::size_t needed = 0;
  for (const auto& [name, file] : safetensors) needed += fs::file_size(file) / 3 * 4;
  const std::size_t free = fs::space(target.parent_path()).available;
  if (free >= needed) return;
  throw task_error(ErrorKind::storage,
                   "Converting the model needs {} in {}, and only {} is free. Free some space, or "
                   "set XDG_CACHE_HOME to use another folder.",
                   human_size(needed), target.parent_path().string(), human_size(free));
}

bool is_safetensors_file(const fs::path& file) { return file.extension() == ".safetensors"; }

}  // namespace

std::vector<fs::path> ModelFetcher::local_ggufs() const {
  const std::vector<fs::path>& given = source_.disk_files;
  if (!given.empty() && std::ranges::none_of(given, is_safetensors_file)) {
    require_gguf(given.front());
    return given;
  }
  if (std::vector<fs::path> linked = store_.linked_files(source_.stored_name); !linked.empty())
    return linked;
  // What Ollama has converted from safetensors is for Ollama.
  const std::optional<ImportedModel> imported = store_.imported(source_.stored_name);
  const bool is_converted =
      imported && (!given.empty() || (source_.wanted_file.empty() && source_.quantisation.empty() &&
                                      imported->is_unquantised));
  return imported && !is_converted ? std::vector{imported->weights} : std::vector<fs::path>();
}

const std::vector<HubFile>& ModelFetcher::listing() {
  if (source_.kind == ModelSource::Kind::stored)
    throw config_error("The store has no model {}.", source_.label);
  if (listing_.empty()) listing_ = Hub(environment_).files_of(source_, stop_);
  return listing_;
}

std::string_view ModelFetcher::needed_engine() {
  if (const std::size_t parts = local_ggufs().size(); parts > 0) return parts > 1 ? kLlamaCpp : "";
  if (store_.imported(source_.stored_name)) return kOllama;
  if (source_.kind == ModelSource::Kind::disk)
    return is_smollm3(read_or_empty(by_name(source_.disk_files)["config.json"])) ? kLlamaCpp
                                                                                 : kOllama;
  if (is_gguf(listing().front().path)) return listing().size() > 1 ? kLlamaCpp : "";
  return is_smollm3(Hub(environment_).read(source_, "config.json", stop_)) ? kLlamaCpp : kOllama;
}

ModelFiles ModelFetcher::download() {
  Hub hub(environment_);
  std::size_t size = 0;
  for (const HubFile& file : listing()) size += file.size;
  const std::string what =
      fmt::format("{} ({}) from {}", source_.label, human_size(size), hub.url());
  if (confirm_ && !confirm_("Download " + what + "?"))
    throw DownloadDeclined(ErrorKind::config, source_.label + " was not downloaded.");
  emit_(ProgressEvent{"Downloading " + what});
  ModelFiles files;
  for (const HubFile& file : listing())
    files[fs::path(file.path).filename()] = hub.download(source_, file, store_, emit_, stop_);
  return files;
}

void ModelFetcher::convert(const EngineProgram& llama, const ModelPaths& safetensors) {
  const fs::path whole = store_.partial("converted.gguf");
  const fs::path small = store_.partial("quantised.gguf");
  const ScopeExit clean_up([&] {
    try_remove(whole);
    try_remove(small);
  });
  const fs::path quantiser = quantiser_of(llama);
  require_room_to_convert(safetensors, whole);
  write_smollm3_gguf(safetensors, whole, emit_, stop_);
  emit_(ProgressEvent{"Making the model smaller. This takes some minutes, and only once"});
  std::string output;
  const ExitStatus status = run_engine_tool(
      {{quantiser, whole, small, "Q4_K_M"}, engine_environment(environment_)},
      std::chrono::hours(2),
      [&](std::string_view bytes) { output = tail_bytes(output.append(bytes), 600); }, stop_);
  if (!status.ok())
    throw task_error(ErrorKind::provider, "llama-quantize failed:\n{}", make_valid_utf8(output));
  store_.link(source_.stored_name,
              {{"model.gguf", store_.blob(store_.add_copy(small, emit_, stop_))}});
}

fs::path ModelFetcher::gguf(const EngineProgram& llama) {
  if (const std::vector<fs::path> files = local_ggufs(); !files.empty()) {
    // So that the name which `tenon serve` prints works later too.
    if (files == source_.disk_files) store_.link(source_.stored_name, by_name(files));
    return files.front();
  }
  const Fd lock = store_.lock(emit_, stop_);
  if (const std::vector<fs::path> files = local_ggufs(); !files.empty()) return files.front();
  ModelPaths paths = by_name(source_.disk_files);
  if (paths.empty() && !is_gguf(listing().front().path))
    quantiser_of(llama);  // Before the download.
  const ModelFiles downloaded = paths.empty() ? download() : ModelFiles();
  for (const auto& [name, digest] : downloaded) paths[name] = store_.blob(digest);
  if (is_gguf(paths.begin()->first)) {
    store_.link(source_.stored_name, paths);
  } else {
    convert(llama, paths);
    for (const auto& [name, digest] : downloaded) try_remove(store_.blob(digest));
  }
  return local_ggufs().at(0);
}

ModelFiles ModelFetcher::blobs() {
  ModelFiles files;
  if (const std::vector<fs::path> ggufs = local_ggufs(); !ggufs.empty()) {
    files["model.gguf"] = store_.add_copy(ggufs.front(), emit_, stop_);
  } else if (source_.kind == ModelSource::Kind::disk) {
    for (const fs::path& file : source_.disk_files)
      files[file.filename()] = store_.add_copy(file, emit_, stop_);
  } else {
    for (const auto& [name, digest] : download())
      files[is_gguf(name) ? "model.gguf" : name] = digest;
  }
  return files;
}

}  // namespace tenon
