#include "tenon/app/local_models.hpp"

#include <fmt/format.h>

#include "tenon/app/model_choice.hpp"
#include "tenon/core/redact_events.hpp"
#include "tenon/providers/local/local_model.hpp"

namespace tenon {

void serve_local_model(Configuration config, const Frontend& frontend,
                       const std::function<void(const LocalServer&)>& on_ready,
                       const std::stop_token& stop) {
  config.settings.model.base_url.clear();
  const LocalModel model(local_options(config, frontend.confirm),
                         redacting(config.redactor, frontend.emit), stop);
  const ServedModel& served = model.served();
  const LocalServer server{served.url + "/v1", served.model, model.window(),
                           model.engine() != nullptr};
  if (!server.is_ours) return on_ready(server);

  const Announcement announcement(ModelStore(config.folders.model_store()), served);
  on_ready(server);
  try {
    wait_readable({model.engine()->exit_fd()}, kNever, stop);
  } catch (const Interrupted&) {
    return;  // This is the normal way to end it.
  }
  throw Error(ErrorKind::provider, "Ollama has ended. It said:\n" + model.engine()->log_tail());
}

DemoSession open_demo_session(Configuration config, const Frontend& frontend,
                              const std::stop_token& stop) {
  Settings& settings = config.settings;
  try {
    return {Session(config, frontend, {}, stop), false};
  } catch (const ModelUnavailable& error) {
    if (!settings.model.id.empty()) throw;  // The user asked for that one.
    frontend.emit(warning(config.redactor->mask_message(fmt::format(
        "The default model is not available. {}\nThe demo continues with the tiny SmolLM2 and a "
        "one-step reading task. That shows tenon working, but SmolLM2 is too weak for real tasks.",
        error.what()))));
  }
  settings.model.id = kTinyModel;
  settings.model.calls = "guided";
  settings.model.max_output_tokens = 150;  // It tends to write without end.
  settings.mode = Mode::read_only;
  const auto one_call = [](ModelProfile& profile) { profile.one_call_only = true; };
  return {Session(config, frontend, {.adjust_profile = one_call}, stop), true};
}

}  // namespace tenon
