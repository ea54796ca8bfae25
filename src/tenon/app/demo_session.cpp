#include "tenon/app/demo_session.hpp"

#include <fmt/format.h>

#include "tenon/providers/local/local_model.hpp"

namespace tenon {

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
