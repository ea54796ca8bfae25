#include "tenon/app/setting_table.hpp"

#include <algorithm>
#include <array>

#include "tenon/core/text.hpp"
#include "tenon/providers/presets.hpp"

namespace tenon {
namespace {

using Shape = SettingSpec::Shape;

constexpr auto kSettings = std::to_array<SettingSpec>({
    {"workspace", "-C", "AGENT_WORKSPACE_ROOT", "DIR", "The folder to work in (default: this one)"},
    {"model", "-m", "LLM_MODEL_ID", "ID", "The model; locally a file, a folder or OWNER/REPO"},
    {"provider", "", "TENON_PROVIDER", "NAME", "Default: the one whose key is set, else local"},
    {"base_url", "", "LLM_BASE_URL", "URL", "The service's URL; its key goes in LLM_API_KEY"},
    {"api", "", "TENON_API", "chat|messages|responses", "The wire format"},
    {"calls", "", "TENON_CALLS", "native|guided", "guided holds each reply to the tools' schemas"},
    {"mode", "", "TENON_MODE", "read-only|ask|auto", "What runs unasked (default: ask)"},
    {"allow", "", "", "RULE", "Run this without asking (repeatable)", Shape::list},
    {"deny", "", "", "RULE", "Never run this (repeatable)", Shape::list},
    {"commands", "", "", "A,B", "Offer no shell, and only these programs", Shape::list},
    {"tools", "", "", "A,B*,-C", "Offer only these tools; with -, all but these", Shape::list},
    {"sandbox", "", "", "auto|bubblewrap|landlock|off", "How commands are confined"},
    {"max_steps", "", "", "N", "Model replies in a task (default: 200)"},
    {"max_output_tokens", "", "", "TOKENS", "In one reply (default: the service's)"},
    {"reasoning_effort", "", "", "LEVEL", "none, minimal, low, medium, high, xhigh or max"},
    {"headers", "", "", "'NAME: VALUE'", "Add this to each request (repeatable)", Shape::list},
    {"extra_body", "", "", "JSON", "Merge this into each request; null removes a field"},
    {"max_tries", "", "", "N", "For a request whose failure may pass (default: 8)"},
    {"stall_timeout", "", "", "SECONDS", "How long the service may be silent (default: 600)"},
    {"encoding", "", "", "NAME", "Of the workspace's files (default: UTF-8)"},
    {"context_window", "", "", "TOKENS", "Default: the model's"},
    {"trace", "", "", "", "Show each step, call and result in full", Shape::toggle},
    {"json", "", "", "", "Print JSON, for programs", Shape::toggle},
});

}  // namespace

std::string SettingSpec::flag() const {
  std::string text = "--" + std::string(key);
  std::ranges::replace(text, '_', '-');
  return text;
}

std::span<const SettingSpec> setting_table() { return kSettings; }

std::vector<std::string> key_variables() {
  std::vector<std::string> names = {"LLM_API_KEY", "HF_TOKEN"};
  for (const Preset& preset : presets()) {
    for (const Site& site : preset.sites) {
      if (!site.key_variable.empty()) names.push_back(site.key_variable);
    }
  }
  return names;
}

bool is_own_variable(std::string_view name) {
  const auto redirects = [&](const Preset& preset) {
    return preset.sites.front().url_variable == name;
  };
  return !name.empty() && (name == "HF_ENDPOINT" || std::ranges::any_of(presets(), redirects) ||
                           std::ranges::count(key_variables(), name) > 0 ||
                           std::ranges::count(kSettings, name, &SettingSpec::variable) > 0);
}

std::vector<std::string> choices_of(std::string_view key) {
  const auto words =
      split(std::ranges::find(setting_table(), key, &SettingSpec::key)->placeholder, '|');
  return {words.begin(), words.end()};
}

}  // namespace tenon
