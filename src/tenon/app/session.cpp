#include "tenon/app/session.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "tenon/app/prompt.hpp"
#include "tenon/providers/guided.hpp"
#include "tenon/providers/http_provider.hpp"
#include "tenon/tools/worked_examples.hpp"

namespace tenon {
namespace {

std::string new_session_id() {
  return fmt::format("{:%Y%m%d-%H%M%S}-{}", fmt::gmtime(std::time(nullptr)), random_hex(6));
}

std::string model_label(const ModelChoice& choice) {
  const Endpoint& endpoint = choice.endpoint;
  if (!endpoint.model.empty()) return endpoint.model;
  return endpoint.base_url.empty() ? parse_model_source("").label : endpoint.base_url;
}

}  // namespace

Session::Session(const Settings& settings, const Frontend& frontend, const std::stop_token& stop)
    : workbench_(settings, frontend) {
  const ModelChoice choice = choose_model(settings);
  const fs::path& root = workbench_.workspace().root();
  Sandbox& sandbox = workbench_.sandbox();
  frontend.emit(SessionEvent{new_session_id(), root, model_label(choice),
                             std::string(name_of(sandbox.tier()))});
  if (!sandbox.shortfall().empty()) frontend.emit(warning(sandbox.shortfall()));
  workbench_.start(frontend.emit);
  dispatcher_.emplace(workbench_.dispatcher(connect(settings, choice, frontend, stop)));
  agent_.emplace(*provider_, *dispatcher_,
                 AgentOptions{system_prompt(), workspace_preamble(root), settings.max_steps,
                              settings.max_output_tokens},
                 frontend.emit);
}

std::int64_t Session::connect(const Settings& settings, const ModelChoice& choice,
                              const Frontend& frontend, const std::stop_token& stop) {
  bool guided = settings.calls == "guided";
  std::int64_t window = choice.window;
  if (choice.local) {
    local_model_.emplace(local_options(settings, frontend.confirm), frontend.emit, stop);
    provider_ = local_model_->connect(choice.endpoint.api);
    window = std::min(window, local_model_->window());
    if (settings.calls.empty()) guided = local_model_->needs_guidance();
  } else {
    provider_ = std::make_unique<HttpProvider>(choice.endpoint, settings.environment);
  }
  if (guided) provider_ = std::make_unique<GuidedProvider>(std::move(provider_), worked_examples());
  return window;
}

}  // namespace tenon
