#include "tenon/cli/invocation.hpp"

#include "tenon/core/redact_events.hpp"
#include "tenon/settings/secret_variables.hpp"

namespace tenon::cli {

int exit_code(const TaskState& task) {
  if (task.status == TaskStatus::done) return kExitDone;
  if (task.status == TaskStatus::stopped) return kExitStopped;
  if (task.status == TaskStatus::interrupted) return kExitInterrupted;
  return task.error && task.error->kind() == ErrorKind::config ? kExitUsage : kExitFailed;
}

Invocation::Invocation(Arguments given) : arguments(std::move(given)) {
  add_secrets_in(arguments.sources.environment, *arguments.sources.redactor);
  display.style.json = arguments.sources.flags.contains("json");
}

Configuration Invocation::load(Load scope,
                               const std::function<bool(const std::string&)>& confirm) const {
  ConfigurationSources sources = arguments.sources;
  if (confirm) {
    sources.ask_trust = [&](const std::string& description) {
      return confirm(description +
                     "They can choose where your key and files go, and what runs. Unless you "
                     "trust them, they are left out. Trust them?");
    };
  }
  return load_configuration(sources, scope);
}

Configuration Invocation::adopt(Configuration config) {
  display.style = {config.settings.json, config.settings.trace, console.out_is_terminal()};
  return config;
}

Frontend Invocation::frontend() {
  Frontend frontend{[this](const Event& event) { display.show(event); }};
  if (questioner.has_terminal()) {
    frontend.ask = [this](const Question& question, const std::stop_token& token) {
      return questioner.ask(question, token);
    };
    frontend.confirm = [this](const std::string& text) { return questioner.confirm(text, stop()); };
  }
  return frontend;
}

Frontend Invocation::quiet_frontend() {
  display.style.json = false;
  return frontend();
}

Frontend Invocation::frontend_for_calls(bool shows_calls) {
  Frontend filtered = frontend();
  filtered.emit = [this, shows_calls](const Event& event) {
    if (shows_calls || std::holds_alternative<NoticeEvent>(event) ||
        std::holds_alternative<ProgressEvent>(event))
      display.show(event);
  };
  return filtered;
}

int Invocation::reporting_as_task(const std::string& goal, const std::function<int()>& work) {
  TaskState task{goal, TaskStatus::failed};
  try {
    return work();
  } catch (const Interrupted&) {
    task.status = TaskStatus::interrupted;
  } catch (const Error& error) {
    task.error = error;
  } catch (const std::exception& error) {
    task.error = Error(ErrorKind::storage, error.what());
  }
  redacting(arguments.sources.redactor, frontend().emit)(DoneEvent{task});
  return exit_code(task);
}

}  // namespace tenon::cli
