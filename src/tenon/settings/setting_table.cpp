#include "tenon/settings/setting_table.hpp"

#include <algorithm>
#include <array>

#include "tenon/core/error.hpp"
#include "tenon/core/nearest.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/encoding.hpp"
#include "tenon/providers/presets.hpp"
#include "tenon/settings/user_models.hpp"
#include "tenon/settings/user_presets.hpp"

namespace tenon {
namespace {

using Shape = SettingSpec::Shape;
using Value = const SettingReader&;

std::vector<std::string> choices_of(std::string_view key) { return find_setting(key)->choices(); }

std::string checked_encoding(Value value) {
  try {
    named_encoding(value.text());
  } catch (const ToolError& error) {
    value.reject(error.what());
  }
  return value.text();
}

constexpr auto kSettings = std::to_array<SettingSpec>({
    {"workspace", "DIR", "The folder to work in (default: this one)", "AGENT_WORKSPACE_ROOT", "-C", Shape::value,
     [](Value v, Settings& s) { s.workspace = v.text().empty() ? "." : v.path(); }},
    {"model", "ID", "The model; locally a file, a folder or OWNER/REPO", "LLM_MODEL_ID", "-m", Shape::value,
     [](Value v, Settings& s) { s.model.id = v.path(); }},
    {"provider", "NAME", "Default: the one whose key is set, else local", "TENON_PROVIDER", "", Shape::value,
     [](Value v, Settings& s) { s.model.provider = v.choice(names_of(*s.model.presets)); }},
    {"base_url", "URL", "The service's URL; its key goes in LLM_API_KEY", "LLM_BASE_URL", "", Shape::value,
     [](Value v, Settings& s) { s.model.base_url = v.url(); }},
    {"api", "chat|messages|responses", "The wire format", "TENON_API", "", Shape::value,
     [](Value v, Settings& s) { s.model.api = v.choice(choices_of("api")); }},
    {"calls", "native|guided", "guided uses constrained decoding, for small models", "TENON_CALLS", "", Shape::value,
     [](Value v, Settings& s) { s.model.calls = v.choice(choices_of("calls")); }},
    {"engine", "auto|llamacpp|ollama", "What runs the local model", "TENON_ENGINE", "", Shape::value,
     [](Value v, Settings& s) { s.model.engine = v.choice(choices_of("engine"), "auto"); }},
    {"images", "on|off", "Whether the model gets images (default: if it takes them)", "", "", Shape::value,
     [](Value v, Settings& s) { s.model.images = v.choice(choices_of("images")); }},
    {"mode", "read-only|plan|ask|edit|auto", "What runs without asking (default: ask)", "TENON_MODE", "", Shape::value,
     [](Value v, Settings& s) { s.mode = *mode_named(v.choice(choices_of("mode"), "ask")); }},
    {"allow", "RULE", "Run this without asking (repeatable)", "", "", Shape::list,
     [](Value v, Settings& s) { s.allow = v.all(); }},
    {"deny", "RULE", "Never run this (repeatable)", "", "", Shape::list,
     [](Value v, Settings& s) { s.deny = v.all(); }},
    {"add_dir", "DIR", "Let tools and commands change this folder too (repeatable)", "", "", Shape::list,
     [](Value v, Settings& s) { s.added_folders = v.all_paths(); }},
    {"read_dir", "DIR", "Let them read this folder (repeatable)", "", "", Shape::list,
     [](Value v, Settings& s) { s.readable_folders = v.all_paths(); }},
    {"pass_env", "NAME", "Give commands this secret variable (repeatable)", "", "", Shape::list,
     [](Value v, Settings& s) { s.passed_variables = v.variable_names(); }},
    {"commands", "A,B", "Offer no shell, and only these programs", "", "", Shape::list,
     [](Value v, Settings& s) { s.commands = v.comma_list(); }},
    {"tools", "A,B*,-C", "Offer only these tools; with -, all except these", "", "", Shape::list,
     [](Value v, Settings& s) { s.tools = v.comma_list(); }},
    {"sandbox", "auto|bubblewrap|landlock|off", "How commands are confined", "", "", Shape::value,
     [](Value v, Settings& s) { s.sandbox = v.choice(choices_of("sandbox"), "auto"); }},
    {"append_system_prompt", "TEXT", "Add this to the system prompt", "", "", Shape::value,
     [](Value v, Settings& s) { s.added_system_prompt = make_valid_utf8(v.text()); }},
    {"output_schema", "FILE", "The answer must be JSON that fits this schema", "", "", Shape::value,
     [](Value v, Settings& s) { s.output_schema = v.path(); }},
    {"check", "COMMAND", "A task is done only when this command passes", "", "", Shape::value,
     [](Value v, Settings& s) { s.check = trim(v.text()); }},
    {"attempts", "N", "If the check fails, undo and start again (default: 1)", "", "", Shape::value,
     [](Value v, Settings& s) { if (const auto count = v.number(1, 1000)) s.attempts = static_cast<int>(*count); }},
    {"check_timeout", "SECONDS", "How long the check may run (default: 600)", "", "", Shape::value,
     [](Value v, Settings& s) { s.check_timeout = static_cast<std::size_t>(v.number(1, 86'400).value_or(600)); }},
    {"max_steps", "N", "The most model replies in an attempt (default: 200)", "", "", Shape::value,
     [](Value v, Settings& s) { s.max_steps = static_cast<int>(v.number(1, 1'000'000).value_or(200)); }},
    {"max_output_tokens", "TOKENS", "The most in one reply (default: the service's)", "", "", Shape::value,
     [](Value v, Settings& s) { s.model.max_output_tokens = v.number(16, kMaxWindow); }},
    {"reasoning_effort", "LEVEL", "none, minimal, low, medium, high, xhigh or max", "", "", Shape::value,
     [](Value v, Settings& s) { s.model.reasoning_effort = v.choice({"none", "minimal", "low", "medium", "high", "xhigh", "max"}); }},
    {"headers", "'NAME: VALUE'", "Add this to each request (repeatable)", "", "", Shape::headers,
     [](Value v, Settings& s) { s.model.headers = v.headers(); }},
    {"extra_body", "JSON", "Merge this into each request; null removes a field", "", "", Shape::object,
     [](Value v, Settings& s) { s.model.extra_bodies = v.json_objects(); }},
    {"max_tries", "N", "Tries of a request that fails temporarily (default: 8)", "", "", Shape::value,
     [](Value v, Settings& s) { s.model.max_tries = v.number(1, 1000); }},
    {"stall_timeout", "SECONDS", "How long the service may be silent (default: 600)", "", "", Shape::value,
     [](Value v, Settings& s) { s.model.stall_seconds = v.number(1, 86'400); }},
    {"encoding", "NAME", "The encoding of the workspace's files (default: UTF-8)", "", "", Shape::value,
     [](Value v, Settings& s) { s.encoding = checked_encoding(v); }},
    {"context_window", "TOKENS", "Default: the model's", "", "", Shape::value,
     [](Value v, Settings& s) { s.model.context_window = v.number(kMinWindow, kMaxWindow); }},
    {"max_state_mb", "MB", "Size limit for all sessions and undo data (default: 10000)", "", "", Shape::value, [](Value v, Settings& s) { s.max_state_bytes = static_cast<std::size_t>(v.number(1, 100'000'000).value_or(10'000)) * 1'000'000; }},
{"bell", "on|off", "Ring when a question waits or a long task ends (default: on)", "", "", Shape::value, [](Value v, Settings& s) { s.bell = v.choice(choices_of("bell")) != "off"; }},
{"yes", "", "Answer yes to the question of undo, recover or gc", "", "", Shape::toggle, [](Value v, Settings& s) { s.yes = v.toggle(); }},
{"trace", "", "Show each step, call and result in full", "", "", Shape::toggle,
     [](Value v, Settings& s) { s.trace = v.toggle(); }},
    {"json", "", "Print JSON, for programs", "", "", Shape::toggle,
     [](Value v, Settings& s) { s.json = v.toggle(); }},
});

}  // namespace

std::string SettingSpec::flag() const {
  std::string text = "--" + std::string(key);
  std::ranges::replace(text, '_', '-');
  return text;
}

std::span<const SettingSpec> setting_table() { return kSettings; }

std::vector<SettingSpec> all_options() {
  constexpr auto kSwitch = SettingSpec::Shape::toggle;
  std::vector<SettingSpec> options(setting_table().begin(), setting_table().end());
  options.insert(
      options.end(),
      {{.key = "trust", .help = "Trust this folder's settings for one run", .shape = kSwitch},
       {.key = "no_trust",
        .help = "Go on without the settings that are not trusted",
        .shape = kSwitch},
       {"env_file", "FILE", "Read this instead of .env"},
       {.key = "continue", .help = "Continue the latest session", .shape = kSwitch},
       {"resume", "ID", "Continue this session; with no id, choose from a list"},
       {.key = "fork", .help = "With --continue or --resume: go on in a copy", .shape = kSwitch},
       {.key = "list", .help = "With undo: list the tasks that can be undone", .shape = kSwitch},
       {"keep", "PATH", "With undo: leave this path alone (repeatable)"}});
  return options;
}

std::vector<std::string> SettingSpec::choices() const {
  if (key == "provider") return names_of(presets());
  if (!contains(placeholder, "|")) return {};
  const auto words = split(placeholder, '|');
  return {words.begin(), words.end()};
}

const SettingSpec* find_setting(std::string_view key) {
  const auto* found = std::ranges::find(kSettings, key, &SettingSpec::key);
  return found == kSettings.end() ? nullptr : found;
}

Settings read_settings(const std::vector<SettingLayer>& layers, const Environment& environment) {
  Settings settings;
  settings.model.presets = std::make_shared<std::vector<Preset>>(read_presets(layers, environment));
  settings.model.facts = read_model_facts(layers, environment);
  settings.model.prices = read_prices(layers, environment);
  for (const SettingSpec& spec : kSettings)
    spec.read({layers, std::string(spec.key), environment}, settings);
  return settings;
}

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
    return preset.sites.front().url_variable == name ||
           std::ranges::count(preset.model_variables, name) > 0;
  };
  return !name.empty() && (name == "HF_ENDPOINT" || std::ranges::any_of(presets(), redirects) ||
                           std::ranges::count(key_variables(), name) > 0 ||
                           std::ranges::count(kSettings, name, &SettingSpec::variable) > 0);
}

}  // namespace tenon
