#include "tenon/providers/presets.hpp"

#include <algorithm>

#include "tenon/os/url.hpp"

namespace tenon {

const std::vector<Preset>& presets() {
  static const std::vector<Preset> kPresets = {
      {"openai",
       "OPENAI_API_KEY",
       {.base_url = "https://api.openai.com/v1",
        .model = "gpt-5.4",
        .quirks = {.output_limit_field = "max_completion_tokens"}}},
      {"anthropic",
       "ANTHROPIC_API_KEY",
       {.base_url = "https://api.anthropic.com",
        .model = "claude-sonnet-5-5",
        .api = "messages",
        .quirks = {.required_output_limit = 32'000}},
       200'000},
      {"deepseek",
       "DEEPSEEK_API_KEY",
       {.base_url = "https://api.deepseek.com", .model = "deepseek-flash"},
       1'000'000},
      {"qwen",
       "DASHSCOPE_API_KEY",
       {.base_url = "https://dashscope.aliyuncs.com/compatible-mode/v1", .model = "qwen-plus"}},
      // Ollama samples at temperature 1 unless told, at which small models miscopy paths and code.
      {std::string(kLocalProvider),
       "",
       {.base_url = "",
        .model = "",
        .quirks = {.has_tool_choice = false,
                   .cuts_repetition = true,
                   .temperature = 0,
                   .max_silence = kMaxLocalSilence}},
       16'384},
  };
  return kPresets;
}

const Preset* find_preset(std::string_view name) {
  const auto found = std::ranges::find(presets(), name, &Preset::name);
  return found == presets().end() ? nullptr : &*found;
}

const Preset* find_preset_at(const std::string& url) {
  const std::optional<Url> wanted = parse_url(url);
  const auto found = std::ranges::find_if(presets(), [&](const Preset& preset) {
    return wanted && parse_url(preset.endpoint.base_url) == wanted;
  });
  return found == presets().end() ? nullptr : &*found;
}

}  // namespace tenon
