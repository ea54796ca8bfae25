#include "tenon/providers/local/llama_engine.hpp"

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/processors.hpp"
#include "tenon/os/socket.hpp"
#include "tenon/providers/local/llama_provider.hpp"

namespace tenon {
namespace {

constexpr const char* kSocketName = "server.sock";

std::int64_t window_in(const Json& properties) {
  return integer_member(member(properties, "default_generation_settings"), "n_ctx");
}

bool finds_gpu(const fs::path& program, const Environment& environment,
               const std::stop_token& stop) {
  if (!path_exists("/dev/dri") && !path_exists("/dev/nvidiactl") && !path_exists("/dev/dxg"))
    return false;
  std::string devices;
  run_engine_tool(
      {{program, "--list-devices"}, environment}, std::chrono::minutes(1),
      [&](std::string_view bytes) { devices = tail_bytes(devices.append(bytes), 4000); }, stop);
  const std::size_t list = devices.rfind("Available devices:");
  return list != std::string::npos && contains(devices.substr(list), "MiB") &&
         !contains(devices.substr(list), "(0 MiB");
}

/// docs/benchmarks.md has the measurements behind these. They also decide a saved state's form.
std::vector<std::string> tuning_flags(bool has_gpu) {
  if (has_gpu) return {"--batch-size", "512"};
  // The server reports its progress, and notices an interruption, only between batches.
  return {"--batch-size", "128", "--flash-attn", "off", "--fit", "off"};
}

std::vector<std::string> server_command(const EngineProgram& program, const LlamaOptions& options) {
  constexpr int kHasNoUiFlag = 11'000;
  std::vector<std::string> words = {program.path,
                                    "--model",
                                    options.gguf,
                                    "--alias",
                                    options.model,
                                    "--ctx-size",
                                    std::to_string(options.window),
                                    "--parallel",
                                    "1",
                                    "--jinja",
                                    "--offline",
                                    "--no-slots",
                                    "--no-warmup",
                                    program.build >= kHasNoUiFlag ? "--no-ui" : "--no-webui"};
  // By itself it counts the machine's cores, and more threads than processors are very slow.
  if (const std::optional<int> limit = processor_limit())
    words.insert(words.end(), {"--threads", std::to_string(*limit)});
  return words;
}

}  // namespace

LlamaEngine::LlamaEngine(const EngineProgram& program, const ModelStore& store,
                         const LlamaOptions& options, const Environment& environment,
                         const std::stop_token& stop)
    : served_{"http://localhost", options.model, std::string(kLlamaCpp)} {
  Launch launch{server_command(program, options), engine_environment(environment)};
  launch.environment["HOME"] = store.home();
  served_.has_gpu = finds_gpu(program.path, launch.environment, stop);
  const std::vector<std::string> tuning = tuning_flags(served_.has_gpu);
  std::vector<std::string>& words = launch.argv;
  words.insert(words.end(), tuning.begin(), tuning.end());
  identity_ =
      fmt::format("{}\n{} {} {}\n{}", program.version, options.model, fs::file_size(options.gguf),
                  fs::last_write_time(options.gguf).time_since_epoch().count(), join(tuning, " "));
  std::optional<SavedStates> states;
  if (options.is_for_others) {
    const std::string port = std::to_string(free_loopback_port());
    words.insert(words.end(), {"--host", "127.0.0.1", "--port", port});
    address_ = {served_.url = "http://127.0.0.1:" + port};
  } else {
    make_private_folders(store.sockets());
    TemporaryFolder::remove_abandoned(store.sockets());
    folder_handle_ = open_folder(folder_.emplace(store.sockets() / "tenon-tmp-").path());
    // A socket's path has a limit of 107 bytes, so neither side uses the whole one.
    address_ = {served_.url, proc_path(folder_handle_) + "/" + kSocketName};
    states.emplace(store.states(), identity_);
    words.insert(words.end(),
                 {"--host", kSocketName, "--cache-ram", "0", "--slot-save-path", store.states()});
  }
  process_.emplace(std::move(launch), folder_ ? folder_->path() : store.home());
  slot_ = std::make_unique<LlamaSlot>(address_, std::move(states));
}

LlamaEngine::LlamaEngine(ServedModel served, const Json& properties)
    : served_(std::move(served)),
      identity_(string_member(properties, "build_info") + "\n" + served_.model),
      address_{served_.url},
      slot_(std::make_unique<LlamaSlot>(address_, std::nullopt)),
      window_(window_in(properties)) {}

LlamaEngine::~LlamaEngine() {
  constexpr std::chrono::seconds kMaxSave{30};
  try {
    slot_->client().set_deadline(Clock::now() + kMaxSave);
    slot_->save_conversation({});
  } catch (const std::exception&) {  // A resumed session is then read again.
  }
}

std::int64_t LlamaEngine::load(const EventSink& emit, const std::stop_token& stop) {
  if (!process_) return window_;
  const auto answers = [&, client = std::make_shared<LlamaClient>(address_)] {
    return (window_ = window_in(client->properties(stop))) > 0;
  };
  if (window_ > 0 && is_readable_now(process_->exit_fd()))
    throw task_error(ErrorKind::provider, "llama.cpp has ended. It said:\n{}",
                     process_->log_tail());
  if (window_ > 0 || answers()) return window_;
  emit(ProgressEvent{"Loading the model"});
  if (process_->await(answers, std::chrono::minutes(15), stop)) return window_;
  throw config_error("llama.cpp could not load the model. It said:\n{}", process_->log_tail());
}

std::string LlamaEngine::render(const Request& request, const std::stop_token& stop) {
  const Endpoint endpoint{served_.url, served_.model};
  return LlamaClient(address_).render(to_text({{"messages", chat_messages(endpoint, request)},
                                               {"tools", chat_tools({}, request.tools)}}),
                                      stop);
}

std::unique_ptr<Provider> LlamaEngine::connect(Endpoint endpoint, std::int64_t window,
                                               std::shared_ptr<const Redactor> secrets) {
  endpoint.base_url = served_.url + "/v1";
  endpoint.model = served_.model;
  endpoint.unix_socket = address_.socket;
  endpoint.quirks = {.needs_short_ids = true,  // For Mistral's templates.
                     .temperature = endpoint.quirks.temperature,
                     .max_silence = endpoint.quirks.max_silence};
  const std::string effort = std::exchange(endpoint.effort, "");
  Json switches = Json::object();
  if (!effort.empty() || !served_.has_gpu)
    switches["enable_thinking"] = !effort.empty() && effort != "none";
  if (!effort.empty() && effort != "none") switches["reasoning_effort"] = effort;
  endpoint.extra_bodies.insert(endpoint.extra_bodies.begin(),
                               Json{{"chat_template_kwargs", switches}});
  return std::make_unique<LlamaProvider>(
      endpoint, *slot_, window, std::move(secrets),
      [this](const EventSink& emit, const std::stop_token& stop) { load(emit, stop); });
}

}  // namespace tenon
