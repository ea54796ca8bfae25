#include "tenon/app/local_server.hpp"

#include "tenon/app/model_choice.hpp"
#include "tenon/core/redact_events.hpp"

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

}  // namespace tenon
