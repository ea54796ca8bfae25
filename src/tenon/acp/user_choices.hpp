#pragma once

#include <mutex>
#include <vector>

#include "tenon/core/json.hpp"
#include "tenon/core/mode.hpp"

namespace tenon::acp {

/// The mode and the model that the editor shows for a session. What the user has chosen there wins
/// over the settings. Thread-safe.
class UserChoices {
 public:
  /// From the settings. The first model is the configured one.
  void set_defaults(Mode mode, std::vector<std::string> models);

  /// Throws RequestError if there is no such mode.
  void choose_mode(const std::string& name);
  Mode mode() const;

  /// Returns "" for the configured model. Throws RequestError if the model is not offered.
  std::string model_for(const std::string& value) const;
  /// Both have "" for the configured model.
  void choose_model(const std::string& model);
  std::string model() const;

  Json modes() const;
  Json config_options() const;

 private:
  mutable std::mutex mutex_;
  Mode default_mode_ = Mode::ask;
  std::optional<Mode> chosen_mode_;
  std::vector<std::string> models_ = {"default"};
  std::string chosen_model_;
};

}  // namespace tenon::acp
