#include "tenon/providers/model_facts.hpp"

#include <algorithm>
#include <vector>

#include "tenon/core/text.hpp"
#include "tenon/os/files.hpp"

namespace tenon {

/// As of 2026-12-29, mostly from the model table of LiteLLM 1.108. Older models come first, and the
/// last row of a family covers the rest of it. So an unknown model is treated as a new one.
std::span<const ModelFacts> known_models() {
  static const std::vector<ModelFacts> kModels = {
      {"gpt-3* gpt-4 gpt-4-0*", 8192, 4096, {}, ""},
      {"gpt-4.1*", 1'047'576, 32'768, {}, ""},
      {"gpt-4* gpt-5*-chat* gpt-oss*", 128'000, 16'384, {}, ""},
      {"o[134] o[134]-*", 200'000, 100'000, {}, "low medium high"},
      {.models = "gpt-5 gpt-5-*", .efforts = "minimal low medium high"},
      {.models = "gpt-5.* gpt-6-sol* gpt-6-luna*", .efforts = "none low medium high xhigh max"},
      // From GPT-5.4, the window has 922,000 tokens or more. But past this, input costs double.
      {"gpt-[5-9]*", 272'000, 128'000, {}, "low medium high xhigh max"},

      {"*claude-[23]*", 200'000, 8192},
      {"*claude-opus-4 *claude-opus-4[-.][01]* *claude-opus-4-20*", 200'000, 32'000},
      {"*claude-*-4 *claude-*-4[-.][0-5]*", 200'000, 64'000},
      {.models = kEarlyClaudeModels, .efforts = ""},
      {"*claude-*", 1'000'000, 128'000, {}, "low medium high xhigh max"},

      {"deepseek-reasoner deepseek-r1*", 128'000, 64'000},
      {"deepseek-chat deepseek-v[23l]* deepseek-coder*", 128'000, 8192},
      {.models = "deepseek-v4-pro*", .takes_images = false},
      {"deepseek-*", 1'000'000, 393'216},

      {"qwen-max*", 30'720, 8192, false},
      {"qwen-plus* qwen-turbo*", 129'024, 16'384, false},
      {"qwen-flash* qwen3-coder-plus* qwen3-coder-flash* qwen3.7-max*", 991'808, 32'768, false},
      {"qwen3-max* qwen3-coder*", 258'048, 65'536, false},
      {"qwen*-plus* qwen*-max* qwen*-flash*", 991'808, 65'536},

      {"kimi-k2-* kimi-k2", 131'072, 32'768, false, ""},
      {"kimi-k2* kimi-for-coding*", 262'144, 32'768, {}, ""},
      {"kimi-k*", 1'048'576, 131'072, {}, "low high max"},

      {.models = "glm-*v glm-*v-*", .takes_images = true},
      {"glm-4 glm-4-* glm-4.5* glm-z1*", 128'000, 32'000, false, ""},
      {"glm-4* glm-5 glm-5-* glm-5v* glm-5.1*", 200'000, 128'000, false, ""},
      {.models = "glm-5.2*", .takes_images = false, .efforts = ""},
      {.models = "glm-5.3", .takes_images = false},
      {"glm-*", 1'000'000, 128'000, {}, "low high max"},

      {"minimax-m2*", 200'000, 32'000, false},
      {"minimax-m*", 1'000'000, 128'000},
      {"doubao-seed-*", 256'000, 32'000},
      {.models = "mimo-v2.5-pro*", .takes_images = false},
      {.models = "gemini-3.[7-9]* gemini-[4-9]*", .efforts = "none low medium high"},
      {"gemini-*", 1'048'576, 65'536},
      {.models = "mistral-medium* mistral-small*", .efforts = "none high"},
  };
  return kModels;
}

bool names_model(std::string_view patterns, std::string_view model) {
  const std::string whole = ascii_lower(model);
  const std::string last = whole.substr(whole.rfind('/') + 1);
  return std::ranges::any_of(split(patterns, ' '), [&](std::string_view pattern) {
    return !pattern.empty() &&
           (pattern == whole ||
            matches_glob(std::string(pattern), contains(pattern, "/") ? whole : last));
  });
}

ModelFacts facts_of(std::string_view model, std::span<const ModelFacts> rows) {
  ModelFacts facts{std::string(model)};
  for (const ModelFacts& row : rows) {
    if (!names_model(row.models, model)) continue;
    if (!facts.window) facts.window = row.window;
    if (!facts.output_limit) facts.output_limit = row.output_limit;
    if (!facts.takes_images) facts.takes_images = row.takes_images;
    if (!facts.efforts) facts.efforts = row.efforts;
  }
  return facts;
}

std::string nearest_effort(const std::string& wanted, std::string_view accepted) {
  if (wanted.empty() || accepted.empty()) return wanted;
  const std::vector<std::string_view> all = split("none minimal low medium high xhigh max", ' ');
  const std::vector<std::string_view> levels = split(accepted, ' ');
  const auto found =
      std::find_first_of(std::ranges::find(all, wanted), all.end(), levels.begin(), levels.end());
  return std::string(found == all.end() ? levels.back() : *found);
}

}  // namespace tenon
