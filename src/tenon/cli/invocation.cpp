#include "tenon/cli/invocation.hpp"

#include "tenon/app/secret_variables.hpp"

namespace tenon::cli {

int exit_code(const TaskState& task) {
  if (task.status == TaskStatus::done) return kExitDone;
  if (task.status == TaskStatus::stopped) return kExitStopped;
  if (task.status == TaskStatus::interrupted) return kExitInterrupted;
  return task.error && task.error->kind() == ErrorKind::config ? kExitUsage : kExitFailed;
}

Invocation::Invocation(Arguments given) : arguments(std::move(given)) {
  console.hide(secrets_in(arguments.sources.environment));
  display.style.json = arguments.sources.flags.contains("json");
}

Settings Invocation::settings() {
  Settings settings = load(frontend().confirm);
  adopt(settings);
  return settings;
}

Settings Invocation::load(const std::function<bool(const std::string&)>& confirm) const {
  SettingSources sources = arguments.sources;
  if (confirm) {
    sources.ask_trust = [&](const std::string& description) {
      return confirm(description +
                     "They can choose where your key and files go, and what runs. Unless you "
                     "trust them, they are left out. Trust them?");
    };
  }
  return load_settings(sources);
}

void Invocation::adopt(const Settings& settings) {
  console.hide(secrets_in(settings.environment));
  display.style = {settings.json, settings.trace, console.out_is_terminal()};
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
  display.show(DoneEvent{task});
  return exit_code(task);
}

}  // namespace tenon::cli
