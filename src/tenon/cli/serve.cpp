#include <fmt/format.h>

#include "tenon/app/model_choice.hpp"
#include "tenon/cli/invocation.hpp"

namespace tenon::cli {

int serve(Invocation& invocation) {
  invocation.arguments.sources.reads_servers = false;
  Settings settings = invocation.settings();
  settings.base_url.clear();
  const Frontend frontend = invocation.quiet_frontend();
  const LocalModel model(local_options(settings, frontend.confirm), frontend.emit,
                         invocation.stop());
  const ServedModel& served = model.served();
  const std::string variables =
      fmt::format("LLM_BASE_URL={}/v1\nLLM_MODEL_ID={}\n", served.url, served.model);
  if (model.engine() == nullptr) {
    invocation.console.note("Another `tenon serve` already keeps this model loaded.");
    invocation.console.out(variables);
    return kExitDone;
  }

  const Announcement announcement(ModelStore(settings.folders.model_store()), served);
  invocation.console.note(
      fmt::format("Serving, with a window of {} tokens. Ctrl-C stops it.", model.window()));
  invocation.console.out(variables);
  try {
    wait_readable({model.engine()->exit_fd()}, kNever, invocation.stop());
  } catch (const Interrupted&) {
    return kExitDone;  // The way to end it.
  }
  throw Error(ErrorKind::provider, "Ollama has ended. It said:\n" + model.engine()->log_tail());
}

}  // namespace tenon::cli
