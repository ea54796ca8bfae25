#include "tenon/acp/user_choices.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/acp/protocol.hpp"
#include "tenon/core/text.hpp"

namespace tenon::acp {
namespace {

struct ModeDescription {
  Mode mode;
  const char* name;
  const char* description;
};

constexpr auto kModeDescriptions = std::to_array<ModeDescription>({
    {Mode::read_only, "Read-only", "Nothing can be changed"},
    {Mode::plan, "Plan", "Nothing can be changed, and the model answers with a plan"},
    {Mode::ask, "Ask", "Changes and commands need your approval"},
    {Mode::edit, "Edit", "Files are changed without a question; commands need your approval"},
    {Mode::automatic, "Auto",
     "All that the sandbox confines and undo covers runs without a question"},
});

Json listed_modes(const char* key) {
  Json list = Json::array();
  for (const auto& [mode, name, description] : kModeDescriptions)
    list.push_back({{key, name_of(mode)}, {"name", name}, {"description", description}});
  return list;
}

Json select_option(const char* id, const char* name, std::string_view value, Json options) {
  return {{"id", id},         {"name", name},          {"category", id},
          {"type", "select"}, {"currentValue", value}, {"options", std::move(options)}};
}

}  // namespace

void UserChoices::set_defaults(Mode mode, std::vector<std::string> models) {
  const std::lock_guard lock(mutex_);
  default_mode_ = mode;
  if (!models.empty()) models_ = std::move(models);
  if (std::ranges::count(models_, chosen_model_) == 0) chosen_model_.clear();
}

void UserChoices::choose_mode(const std::string& name) {
  const std::optional<Mode> mode = mode_named(name);
  if (!mode) throw invalid_parameters("The modes are read-only, plan, ask, edit and auto.");
  const std::lock_guard lock(mutex_);
  chosen_mode_ = mode;
}

Mode UserChoices::mode() const {
  const std::lock_guard lock(mutex_);
  return chosen_mode_.value_or(default_mode_);
}

std::string UserChoices::model_for(const std::string& value) const {
  const std::lock_guard lock(mutex_);
  if (std::ranges::count(models_, value) == 0)
    throw invalid_parameters(
        fmt::format("The model \"{}\" is not offered. Start tenon with -m, or add a table "
                    "[models.{}] to config.toml.",
                    abbreviate(value, 80), to_text(abbreviate(value, 80))));
  return value == models_.front() ? "" : value;
}

void UserChoices::choose_model(const std::string& model) {
  const std::lock_guard lock(mutex_);
  chosen_model_ = model;
}

std::string UserChoices::model() const {
  const std::lock_guard lock(mutex_);
  return chosen_model_;
}

Json UserChoices::modes() const {
  return {{"currentModeId", name_of(mode())}, {"availableModes", listed_modes("id")}};
}

Json UserChoices::config_options() const {
  Json modes = select_option("mode", "Mode", name_of(mode()), listed_modes("value"));
  const std::lock_guard lock(mutex_);
  Json models = Json::array();
  for (const std::string& model : models_) models.push_back({{"value", model}, {"name", model}});
  return Json::array(
      {std::move(modes),
       select_option("model", "Model", chosen_model_.empty() ? models_.front() : chosen_model_,
                     std::move(models))});
}

}  // namespace tenon::acp
