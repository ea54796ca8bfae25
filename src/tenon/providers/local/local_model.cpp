#include "tenon/providers/local/local_model.hpp"

#include "tenon/core/make_error.hpp"

namespace tenon {
namespace {

constexpr std::string_view kOtherWays =
    "\nOther ways to get a model:\n"
    "  a mirror:        HF_ENDPOINT=https://MIRROR tenon ...\n"
    "  a file:          tenon ... -m PATH/model.gguf\n"
    "  a hosted model:  set DEEPSEEK_API_KEY, DASHSCOPE_API_KEY, OPENAI_API_KEY or\n"
    "                   ANTHROPIC_API_KEY, or LLM_BASE_URL, LLM_MODEL_ID and LLM_API_KEY";

}  // namespace

LocalModel::LocalModel(const LocalOptions& options, const EventSink& emit,
                       const std::stop_token& stop) {
  try {
    options.base_url.empty() ? start(options, emit, stop) : attach(options, stop);
    if (engine_) emit(ProgressEvent{"Loading the model"});
    window_ = OllamaClient(served_.url).load(served_.model, stop);
  } catch (const Error& error) {
    const std::string message = error.what() + std::string(kOtherWays);
    if (engine_) throw ModelUnavailable(error.kind(), message);
    throw Error(error.kind(), message);
  } catch (const std::system_error& error) {
    throw task_error(ErrorKind::storage,
                     "The model could not be stored: {}. Set XDG_CACHE_HOME to use another folder.",
                     error.what());
  }
  if (!info_.has_template) {
    emit(
        warning("Ollama found no chat template in this model, so its replies may be nonsense. "
                "Use an instruct model, or a newer Ollama."));
  }
}

void LocalModel::start(const LocalOptions& options, const EventSink& emit,
                       const std::stop_token& stop) {
  const ModelSource source = parse_model_source(options.model);
  const ModelStore store(options.store);
  for (const ServedModel& served : served_models(store)) {
    if (served.model == source.stored_name) served_ = served;
  }
  if (served_.url.empty()) {
    engine_.emplace(find_engine(options.environment, emit, stop), store, options.window,
                    options.environment, stop);
    served_ = {engine_->url(), source.stored_name};
  }
  OllamaClient ollama(served_.url);
  info_ = Importer{store, ollama, options.environment, options.confirm, emit, stop}.ensure(source);
}

void LocalModel::attach(const LocalOptions& options, const std::stop_token& stop) {
  served_.url = server_url(options.base_url);
  OllamaClient ollama(served_.url);
  if (!ollama.answers(stop)) {
    throw task_error(ErrorKind::network,
                     "No local model answers at {}. Start `tenon serve` again and use the "
                     "values that it prints, or unset LLM_BASE_URL.",
                     options.base_url);
  }
  served_.model = options.model.empty() ? ollama.loaded_model(stop)
                                        : parse_model_source(options.model).stored_name;
  const auto info = served_.model.empty() ? std::nullopt : ollama.show(served_.model, stop);
  if (!info) {
    throw config_error("The server at {} does not have the model \"{}\".", options.base_url,
                       options.model);
  }
  info_ = *info;
}

bool LocalModel::needs_guidance() const {
  constexpr std::int64_t kReliableSize = 3'000'000'000;
  return !info_.has_tools || info_.parameters < kReliableSize;
}

}  // namespace tenon
