#include "tenon/providers/local/local_model.hpp"

#include "tenon/core/make_error.hpp"
#include "tenon/os/sha256.hpp"
#include "tenon/providers/local/call_probe.hpp"
#include "tenon/providers/local/import.hpp"
#include "tenon/providers/local/llama_engine.hpp"
#include "tenon/providers/local/ollama_engine.hpp"

namespace tenon {
namespace {

constexpr std::string_view kOtherWays =
    "\nOther ways to get a model:\n"
    "  a mirror:        HF_ENDPOINT=https://MIRROR tenon ...\n"
    "  a file:          tenon ... -m PATH/model.gguf\n"
    "  a hosted model:  `tenon login`; or set DEEPSEEK_API_KEY, OPENAI_API_KEY or\n"
    "                   ANTHROPIC_API_KEY, or LLM_BASE_URL, LLM_MODEL_ID and LLM_API_KEY";

std::string_view engine_for(const ModelSource& source, std::string_view needed,
                            std::string_view chosen) {
  if (needed.empty()) return chosen;
  if (chosen == "auto" || chosen == needed) return needed;
  throw config_error("{} runs only with --engine {}: {}.", source.label, needed,
                     needed == kOllama ? "llama.cpp needs a GGUF file" : "Ollama can't import it");
}

/// Has only the URL and the model if no `tenon serve` of this user is there.
ServedModel served_at(const LocalOptions& options, const ModelStore& store) {
  ServedModel named{server_url(options.base_url), "", ""};
  for (const ServedModel& served : served_models(store)) {
    if (served.url == named.url) named = served;
  }
  if (!options.model.empty()) named.model = parse_model_source(options.model).stored_name;
  return named;
}

}  // namespace

LocalModel::LocalModel(const LocalOptions& options, const EventSink& emit,
                       const std::stop_token& stop)
    : store_(options.store) {
  try {
    options.base_url.empty() ? start(options, emit, stop)
                             : attach(served_at(options, store_), stop);
    const auto load = [&] { return Json(engine_->load(emit, stop)); };
    window_ = engine_->loads_in_background()
                  ? noted(fmt::format("window of {}", options.window), load)
                  : load();
  } catch (const Error& error) {
    const std::string message = error.what() + std::string(kOtherWays);
    if (!may_try_another_) throw Error(error.kind(), message);
    throw ModelUnavailable(error.kind(), message,
                           dynamic_cast<const DownloadDeclined*>(&error) != nullptr);
  } catch (const std::system_error& error) {
    throw ModelUnavailable(
        ErrorKind::storage,
        fmt::format("The model could not be stored: {}. Set XDG_CACHE_HOME to use another folder.",
                    error.what()),
        false);
  }
}

void LocalModel::start(const LocalOptions& options, const EventSink& emit,
                       const std::stop_token& stop) {
  const ModelSource source = parse_model_source(options.model);
  for (const ServedModel& served : served_models(store_)) {
    if (served.model == source.stored_name &&
        (options.engine == "auto" || options.engine == served.engine))
      return attach(served, stop);
  }
  ModelFetcher fetcher(source, store_, options.search.environment, options.confirm, emit, stop);
  may_try_another_ = true;
  const std::string_view wanted = engine_for(source, fetcher.needed_engine(), options.engine);
  may_try_another_ = wanted != options.engine;
  const EngineProgram program = find_engine(wanted, options.search, emit, stop);
  if (program.engine == kLlamaCpp) {
    may_try_another_ = true;
    const LlamaOptions llama{fetcher.gguf(program), source.stored_name, options.window,
                             options.is_for_others};
    engine_ =
        std::make_unique<LlamaEngine>(program, store_, llama, options.search.environment, stop);
    return;
  }
  engine_ = std::make_unique<OllamaEngine>(program, store_, source.stored_name, options.window,
                                           options.search.environment, stop);
  may_try_another_ = true;
  OllamaClient ollama(engine_->served().url);
  import_into_ollama(source, fetcher, store_, ollama, emit, stop);
}

void LocalModel::attach(ServedModel served, const std::stop_token& stop) {
  if (const Json properties = LlamaClient({served.url}).properties(stop); !properties.is_null()) {
    const std::string loaded = string_member(properties, "model_alias");
    if (!served.model.empty() && served.model != loaded)
      throw config_error("The server at {} does not have the model \"{}\".", served.url,
                         served.model);
    served.model = loaded;
    engine_ = std::make_unique<LlamaEngine>(std::move(served), properties);
    return;
  }
  OllamaClient ollama(served.url);
  if (!ollama.answers(stop)) {
    throw task_error(ErrorKind::network,
                     "No local model answers at {}. Start `tenon serve` again and use the "
                     "values that it prints, or unset LLM_BASE_URL.",
                     served.url);
  }
  if (served.model.empty()) served.model = ollama.loaded_model(stop);
  engine_ = std::make_unique<OllamaEngine>(std::move(served));
}

Json LocalModel::noted(const std::string& fact, const std::function<Json()>& find) const {
  const fs::path file =
      store_.notes() / (sha256(engine_->identity() + fact).substr(0, 16) + ".json");
  const Json note = json_or_null(read_or_empty(file));
  if (member(note, "version") == 1 && member(note, "value").is_number_unsigned())
    return note["value"];
  Json value = find();
  if (value.is_null()) return value;
  try {
    write_private_file(file, to_text({{"version", 1}, {"fact", fact}, {"value", value}}));
  } catch (const std::system_error&) {  // The next start finds it again.
  }
  return value;
}

bool LocalModel::needs_guidance(const EventSink& emit, const std::stop_token& stop) const {
  return noted("native calls", [&] {
           engine_->load(emit, stop);
           const std::optional<bool> verdict = makes_native_calls(*engine_, window_, stop);
           return verdict ? Json(*verdict ? 1 : 0) : Json();
         }) != 1;
}

}  // namespace tenon
