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
  LocalOptions options = local_options(config, frontend.confirm);
  options.is_for_others = true;
  const LocalModel model(options, redacting(config.redactor, frontend.emit), stop);
  const ServedModel& served = model.engine().served();
  const ServerProcess* process = model.engine().process();
  const LocalServer server{served.url + "/v1", served.model, model.window(), process != nullptr};
  if (process == nullptr) return on_ready(server);

  const Announcement announcement(ModelStore(config.folders.model_store()), served);
  on_ready(server);
  try {
    wait_readable({process->exit_fd()}, kNever, stop);
  } catch (const Interrupted&) {
    return;  // This is the normal way to end it.
  }
  throw Error(ErrorKind::provider, "The engine has ended. It said:\n" + process->log_tail());
}

DemoSession open_demo_session(Configuration config, const Frontend& frontend,
                              const std::stop_token& stop) {
  Settings& settings = config.settings;
  const bool is_named = !settings.model.id.empty();
  while (settings.model.id != kTinyModel || is_named) {
    try {
      return {Session(config, frontend, {}, stop), false};
    } catch (const ModelUnavailable& error) {
      if (is_named) throw;
      // A user who declined this download would not want a larger one.
      const bool is_last =
          !settings.model.id.empty() || error.was_declined() || settings.model.engine == kOllama;
      frontend.emit(warning(config.redactor->mask_message(fmt::format(
          "{} is not available. {}\nThe demo continues with {}",
          settings.model.id.empty() ? "The default model" : settings.model.id, error.what(),
          is_last
              ? "the tiny SmolLM2 and a one-step reading task. That shows tenon working, but "
                "SmolLM2 is too weak for real tasks."
              : fmt::format("{0}. To use that for your own tasks, add -m {0}.", kFallbackModel)))));
      settings.model.id = is_last ? kTinyModel : kFallbackModel;
    }
  }
  settings.model.calls = "guided";
  settings.model.max_output_tokens = 150;  // It tends to write without end.
  settings.mode = Mode::read_only;
  const auto one_call = [](ModelProfile& profile) {
    profile.one_call_only = true;
    profile.attaches_named_files = false;  // The demo is to show a call.
  };
  return {Session(config, frontend, {.adjust_profile = one_call}, stop), true};
}

}  // namespace tenon
