#include "tenon/app/workbench.hpp"

#include <fmt/format.h>

#include "tenon/app/secret_variables.hpp"
#include "tenon/tools/builtin.hpp"

namespace tenon {

Workbench::Workbench(const Settings& settings, const Frontend& frontend)
    : workspace_(settings.workspace),
      toolbox_{workspace_, without_secrets(settings.environment), settings.encoding,
               settings.commands},
      policy_({settings.mode, settings.allow, settings.deny, frontend.ask}),
      secrets_(secrets_in(settings.environment)) {
  if (settings.sandbox != "auto" && settings.sandbox != "off") {
    throw Error(ErrorKind::config, "This version of tenon has no sandbox. Leave out --sandbox.");
  }
  add_builtin_tools(registry_, toolbox_);
}

Dispatcher Workbench::dispatcher(std::optional<std::int64_t> window_tokens) {
  return {registry_, policy_, window_tokens ? result_limit(*window_tokens) : kMaxResultBytes,
          secrets_};
}

void Workbench::check_rules(const Settings& settings, const EventSink& emit) const {
  for (const auto* rules : {&settings.allow, &settings.deny}) {
    for (const std::string& rule : *rules) {
      if (rule.starts_with("needs:") || registry_.find(rule) != nullptr) continue;
      emit(warning(fmt::format("The rule \"{}\" names no tool, so it has no effect. There are {}.",
                               rule, registry_.names())));
    }
  }
}

}  // namespace tenon
