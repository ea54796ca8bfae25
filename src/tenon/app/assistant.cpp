#include "tenon/app/assistant.hpp"

#include <mutex>

#include "tenon/app/session.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/nearest.hpp"
#include "tenon/core/text.hpp"
#include "tenon/settings/configuration.hpp"

namespace tenon {
namespace {

Configuration configuration_of(const AssistantOptions& options) {
  std::vector<std::string> keys;
  for (const SettingSpec& spec : setting_table()) keys.emplace_back(spec.key);
  SettingLayer layer;
  for (const auto& [key, value] : options.settings) {
    if (std::ranges::count(keys, key) == 0) {
      throw config_error("There is no setting \"{}\".{}", key, did_you_mean(key, keys));
    }
    layer[key].words.push_back(value);
    layer[key].origin = "The setting " + key;
  }
  const auto& given = options.environment;
  Configuration config = load_configuration(
      {.flags = layer,
       .environment = given ? Environment(given->begin(), given->end()) : current_environment()},
      options.reads_configuration ? Load::everything : Load::no_files);
  config.is_workspace_named = true;
  config.helper = options.helper;
  return config;
}

bool report_restored(const std::optional<UndoReport>& report, std::string_view action,
                     const Session& session) {
  if (!report) return false;
  if (report->failed)
    throw task_error(ErrorKind::storage, "The {} is not finished: {}", ascii_lower(action),
                     join(report->skipped, "; "));
  for (const std::string& path : report->skipped)
    session.emit(warning(fmt::format("{} left alone {}", action, path)));
  return true;
}

}  // namespace

/// What the program has said, and the model has not got yet. Thread-safe.
class Steering {
 public:
  void add(const std::string& text) {
    const std::lock_guard lock(mutex_);
    if (!is_blank(text)) waiting_.push_back(text);
  }

  std::string take() {
    const std::lock_guard lock(mutex_);
    return join(std::exchange(waiting_, {}), "\n\n");
  }

  /// Keeps a task from ending while something waits.
  std::optional<Objection> check_stop() {
    const std::lock_guard lock(mutex_);
    if (waiting_.empty()) return std::nullopt;
    return Objection{warning("A new message arrived, so the model continues.")};
  }

 private:
  std::mutex mutex_;
  std::vector<std::string> waiting_;
};

struct Assistant::Parts {
  Parts(AssistantOptions options, const std::stop_token& stop)
      : session(configuration_of(options),
                {.emit = options.on_event ? options.on_event : [](const Event&) {},
                 .ask = options.ask,
                 .interjection = [this] { return steering.take(); }},
                {.resume = options.resume,
                 .tools = std::move(options.tools),
                 .instructions = options.instructions,
                 .provider = options.provider,
                 .stop_checks = {[this](const ProposedStop&) { return steering.check_stop(); }},
                 .hooks = std::move(options.hooks),
                 .interjection_author = Prompt::Author::program},
                stop) {}

  Steering steering;
  std::vector<Attachment> attachments;
  Session session;
};

Assistant::Assistant(AssistantOptions options, const std::stop_token& stop)
    : parts_(std::make_unique<Parts>(std::move(options), stop)) {}

Assistant::Assistant(Assistant&&) noexcept = default;
Assistant& Assistant::operator=(Assistant&&) noexcept = default;
Assistant::~Assistant() = default;

TaskState Assistant::run(const std::string& prompt, const std::stop_token& stop) {
  return parts_->session.run(
      {.text = prompt, .attachments = std::exchange(parts_->attachments, {})}, stop);
}

void Assistant::attach(Attachment attachment) {
  parts_->attachments.push_back(std::move(attachment));
}

void Assistant::steer(const std::string& text) { parts_->steering.add(text); }
void Assistant::set_mode(Mode mode) { parts_->session.set_mode(mode); }
Mode Assistant::mode() const { return parts_->session.status().mode; }
bool Assistant::compact(const std::stop_token& stop) { return parts_->session.compact(stop); }

std::string Assistant::diff(const std::stop_token& stop) {
  std::string text;
  parts_->session.changes().diff(
      "", [&](std::string_view part) { text += part; }, stop);
  return parts_->session.configuration().redactor->mask(make_valid_utf8(text));
}

bool Assistant::undo(const std::stop_token& stop) {
  return report_restored(parts_->session.changes().undo({}, stop), "Undo", parts_->session);
}

bool Assistant::redo(const std::stop_token& stop) {
  return report_restored(parts_->session.changes().redo("", stop), "Redo", parts_->session);
}

std::string Assistant::rewind(std::size_t count, RewindScope scope, const std::stop_token& stop) {
  const RewindReport report = parts_->session.rewind(count, scope, stop);
  for (const UndoReport& undone : report.undone) report_restored(undone, "Undo", parts_->session);
  if (report.may_lack_changes)
    parts_->session.emit(
        warning("Undo no longer has the oldest tasks, so their changes may still be there."));
  return report.prompt;
}

std::string Assistant::fork(const std::stop_token& stop) {
  parts_->session.fork(stop);
  return session_id();
}

std::vector<PastTask> Assistant::history() const { return parts_->session.history(); }

std::string Assistant::session_id() const { return parts_->session.status().id; }

}  // namespace tenon
