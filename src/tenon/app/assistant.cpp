#include "tenon/app/assistant.hpp"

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
  return config;
}

}  // namespace

struct Assistant::Parts {
  Session session;
};

Assistant::Assistant(AssistantOptions options, const std::stop_token& stop) {
  const Frontend frontend{options.on_event ? options.on_event : [](const Event&) {}, options.ask};
  parts_ = std::make_unique<Parts>(Parts{Session(configuration_of(options), frontend,
                                                 {.resume = options.resume,
                                                  .tools = std::move(options.tools),
                                                  .instructions = options.instructions,
                                                  .provider = options.provider,
                                                  .hooks = std::move(options.hooks)},
                                                 stop)});
}

Assistant::Assistant(Assistant&&) noexcept = default;
Assistant& Assistant::operator=(Assistant&&) noexcept = default;
Assistant::~Assistant() = default;

TaskState Assistant::run(const std::string& prompt, const std::stop_token& stop) {
  return parts_->session.run(prompt, stop);
}

bool Assistant::undo(const std::stop_token& stop) {
  const auto report = parts_->session.changes().undo({}, stop);
  if (!report) return false;
  const std::vector<std::string>& left = report->skipped;
  if (report->failed) {
    throw task_error(ErrorKind::storage, "The undo is not finished: {}", join(left, "; "));
  }
  for (const std::string& path : left) parts_->session.emit(warning("Undo left alone " + path));
  return true;
}

std::string Assistant::session_id() const { return parts_->session.status().id; }

}  // namespace tenon
