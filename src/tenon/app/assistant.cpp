#include "tenon/app/assistant.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tenon/app/load_settings.hpp"
#include "tenon/app/session.hpp"
#include "tenon/core/nearest.hpp"

namespace tenon {
namespace {

Settings settings_of(const AssistantOptions& options) {
  std::vector<std::string> keys;
  for (const SettingSpec& spec : setting_table()) keys.emplace_back(spec.key);
  SettingLayer layer;
  for (const auto& [key, value] : options.settings) {
    if (std::ranges::count(keys, key) == 0) {
      throw Error(ErrorKind::config,
                  fmt::format("There is no setting \"{}\".{}", key, did_you_mean(key, keys)));
    }
    layer[key].words.push_back(value);
    layer[key].origin = "The setting " + key;
  }
  const auto& given = options.environment;
  return load_settings(
      {.flags = layer,
       .environment = given ? Environment(given->begin(), given->end()) : current_environment(),
       .reads_files = options.reads_configuration});
}

}  // namespace

struct Assistant::Parts {
  Parts(AssistantOptions options, const std::stop_token& stop)
      : session(settings_of(options),
                {options.on_event ? options.on_event : [](const Event&) {}, options.ask},
                options.resume, stop,
                {std::move(options.tools), std::move(options.instructions),
                 std::move(options.provider)}) {}

  Session session;
};

Assistant::Assistant(AssistantOptions options, const std::stop_token& stop)
    : parts_(std::make_unique<Parts>(std::move(options), stop)) {}

Assistant::Assistant(Assistant&&) noexcept = default;
Assistant& Assistant::operator=(Assistant&&) noexcept = default;
Assistant::~Assistant() = default;

TaskState Assistant::run(const std::string& prompt, const std::stop_token& stop) {
  return parts_->session.run(prompt, stop);
}

bool Assistant::undo(const std::stop_token& stop) {
  const auto report = parts_->session.workbench().travel(true, stop);
  if (!report) return false;
  const std::vector<std::string>& left = report->paths.left;
  if (report->paths.failed) {
    throw Error(ErrorKind::storage,
                fmt::format("The undo is not finished: {}", fmt::join(left, "; ")));
  }
  for (const std::string& path : left)
    parts_->session.frontend().emit(warning("Undo left alone " + path));
  return true;
}

std::string Assistant::session_id() const { return parts_->session.id(); }

}  // namespace tenon
