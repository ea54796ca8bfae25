// The values of the settings, checked and typed. setting_table.cpp declares each setting and fills
// its field. An empty string means that a setting is not set. Plain values.

#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <vector>

#include "tenon/core/json.hpp"
#include "tenon/core/mode.hpp"
#include "tenon/os/files.hpp"

namespace tenon {

struct ModelFacts;
struct Preset;
struct Price;

/// Which model to use, and how to ask it.
struct ModelSettings {
  std::string id = {};
  std::string provider = {};
  std::string base_url = {};
  std::string api = {};
  std::string calls = {};
  std::string engine = "auto";
  std::string images = {};
  std::optional<std::int64_t> context_window = {};
  std::optional<std::int64_t> max_output_tokens = {};
  std::string reasoning_effort = {};
  std::vector<std::string> headers = {};  ///< The last of each name counts.
  std::vector<Json> extra_bodies;         ///< Merge patches, in the order in which they apply.
  std::optional<std::int64_t> max_tries = {};
  std::optional<std::int64_t> stall_seconds = {};
  std::shared_ptr<const std::vector<Preset>> presets = {};    ///< The user's own come first.
  std::shared_ptr<const std::vector<ModelFacts>> facts = {};  ///< Only the user's own.
  std::shared_ptr<const std::vector<Price>> prices = {};      ///< Only the user's own.
};

struct Settings {
  fs::path workspace;
  ModelSettings model;
  Mode mode = Mode::ask;
  std::vector<std::string> allow;
  std::vector<std::string> deny;
  // These two have paths that are absolute, or start at the workspace.
  std::vector<fs::path> added_folders;
  std::vector<fs::path> readable_folders;
  std::vector<std::string> passed_variables;
  std::vector<std::string> commands;
  std::vector<std::string> tools;
  std::string sandbox;
  std::string encoding;
  fs::path output_schema;
  std::string added_system_prompt;
  std::string check;
  std::optional<int> attempts;
  std::size_t check_timeout = 0;  ///< In seconds.
  int max_steps = 0;
  std::size_t max_state_bytes = 0;
  bool bell = true;
  bool yes = false;
  bool trace = false;
  bool json = false;
};

}  // namespace tenon
