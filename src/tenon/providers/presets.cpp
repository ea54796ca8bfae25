#include "tenon/providers/presets.hpp"

#include <algorithm>

#include "tenon/os/url.hpp"

namespace tenon {
namespace {

using When = RequestRule::When;

RequestRule in_chat(When when, std::string patch, std::vector<std::string> models = {}) {
  return {"chat", std::move(models), when, std::move(patch)};
}

const char* const kThinkingOff = R"({"reasoning_effort":null,"thinking":{"type":"disabled"}})";

Preset openai() {
  return {
      "openai",
      {{"https://api.openai.com/v1", "OPENAI_API_KEY", "OPENAI_BASE_URL"}},
      "responses",
      "gpt-6.2-sol",
      922'000,
      {.output_limit_field = "max_completion_tokens",
       .reasoning_field = "",
       .session_field = "prompt_cache_key",
       .rules = {in_chat(When::with_tools, R"({"reasoning_effort":"none"})", {"gpt-5.6", "gpt-6"}),
                 {"responses",
                  {"gpt-5", "gpt-6", "o3", "o4"},
                  When::always,
                  R"({"reasoning":{"summary":"auto"}})"}}}};
}

Preset anthropic() {
  // These models always reason. Their reasoning is bound to all earlier input, including the tools.
  const std::vector<std::string> bound = {"claude-opus-5-5", "claude-sonnet-5-5",
                                          "claude-haiku-5-5", "claude-fable-5-"};
  return {"anthropic",
          {{"https://api.anthropic.com", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"}},
          "messages",
          "claude-sonnet-5-5",
          200'000,
          {.required_output_limit = 32'000,
           .rules = {{"messages", bound, When::always,
                      R"({"thinking":{"type":"adaptive","display":"summarized",
                                  "block_binding":{"prefix_mismatch_behavior":"drop_block"}}})",
                      "anthropic-beta: thinking-binding-controls-2026-08-01"},
                     {"messages", bound, When::effort_is_none,
                      R"({"output_config":{"effort":"low"}})"}}}};
}

Preset deepseek() {
  return {"deepseek",
          {{"https://api.deepseek.com", "DEEPSEEK_API_KEY"}},
          "chat",
          "deepseek-flash",
          1'000'000,
          {.reasoning_field = "reasoning_content",
           .messages_path = "/anthropic",
           .rules = {in_chat(When::effort_is_none, kThinkingOff)}}};
}

Preset qwen() {
  return {"qwen",
          {{"https://dashscope.aliyuncs.com/compatible-mode/v1", "DASHSCOPE_API_KEY"},
           {"https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "DASHSCOPE_API_KEY"},
           {"https://dashscope-us.aliyuncs.com/compatible-mode/v1", "DASHSCOPE_API_KEY"}},
          "chat",
          "qwen-plus",
          kDefaultWindow,
          {.rules = {in_chat(When::always, R"({"preserve_thinking":true})"),
                     in_chat(When::effort_is_set,
                             R"({"reasoning_effort":null,"enable_thinking":true})"),
                     in_chat(When::effort_is_none, R"({"enable_thinking":false})")},
           .quota_means_rate = true}};
}

Preset kimi() {
  return {
      "kimi",
      {{"https://api.moonshot.ai/v1", "MOONSHOT_API_KEY"},
       {"https://api.moonshot.cn/v1", "MOONSHOT_API_KEY"}},
      "chat",
      "kimi-k2.6",
      262'144,
      {.output_limit_field = "max_completion_tokens",
       .reasoning_field = "reasoning_content",
       .omits_empty_content = true,
       .needs_property_types = true,
       .session_field = "prompt_cache_key",
       .rules = {in_chat(When::always,
                         R"({"reasoning_effort":null,"thinking":{"type":"enabled","keep":"all"}})",
                         {"kimi-k2.6"}),
                 in_chat(When::effort_is_none, R"({"thinking":null})"),
                 in_chat(When::effort_is_none, kThinkingOff)}}};
}

Preset glm() {
  return {
      "glm",
      {{"https://api.z.ai/api/paas/v4", "ZAI_API_KEY"},
       {"https://open.bigmodel.cn/api/paas/v4", "ZHIPUAI_API_KEY"}},
      "chat",
      "glm-5.1",
      200'000,
      {.has_tool_choice = false,
       .rules = {in_chat(When::with_tools, R"({"tool_stream":true})"),
                 in_chat(When::always, R"({"thinking":{"type":"enabled","clear_thinking":false}})"),
                 in_chat(When::effort_is_none, kThinkingOff)}}};
}

Preset gemini() {
  return {"gemini",
          {{"https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"}},
          "chat",
          "gemini-3.8-flash",
          1'048'576,
          {.reasoning_field = "",
           .placeholder_signature = "skip_thought_signature_validator",
           .rules = {in_chat(When::always, R"({"stream_options":null})")}}};
}

Preset openrouter() {
  return {"openrouter",
          {{"https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"}},
          "chat",
          "deepseek/deepseek-v4-flash",
          kDefaultWindow,
          {.effort_field = "/reasoning/effort",
           .session_header = "x-session-id",
           .rules = {in_chat(When::always, R"({"cache_control":{"type":"ephemeral"}})",
                             {"anthropic/"})}}};
}

Preset mistral() {
  return {"mistral",
          {{"https://api.mistral.ai/v1", "MISTRAL_API_KEY"}},
          "chat",
          "mistral-medium-latest",
          262'144,
          {.reasoning_field = "",
           .needs_short_ids = true,
           .needs_reply_after_results = true,
           .session_field = "prompt_cache_key",
           .rules = {in_chat(When::always, R"({"stream_options":null})")}}};
}

/// A server that the user runs. It may be slow, and its model may have Mistral's strict template.
Preset self_hosted(std::string name, Site site, std::int64_t window, WindowSource source) {
  return {.name = std::move(name),
          .sites = {std::move(site)},
          .window = window,
          .quirks = {.needs_short_ids = true,
                     .needs_reply_after_results = true,
                     .window_source = std::move(source),
                     .max_silence = kMaxLocalSilence},
          .needs_key = false};
}

Preset ollama() {
  return {.name = "ollama",
          .sites = {{"http://localhost:11434/v1", "OLLAMA_API_KEY"}},
          .window = 4096,
          .quirks = {.has_tool_choice = false,
                     .cuts_repetition = true,
                     .drops_overflow = true,
                     .max_silence = kMaxLocalSilence},
          .needs_key = false};
}

Preset local() {
  Preset preset = ollama();
  preset.name = kLocalProvider;
  preset.sites = {{"", ""}};
  preset.window = 16'384;
  preset.quirks.temperature = 0;  // At Ollama's default of 1, small models miscopy paths and code.
  return preset;
}

}  // namespace

const std::vector<Preset>& presets() {
  static const std::vector<Preset> kPresets = {
      openai(),
      anthropic(),
      deepseek(),
      qwen(),
      kimi(),
      glm(),
      gemini(),
      openrouter(),
      mistral(),
      ollama(),
      self_hosted("llamacpp", {"http://127.0.0.1:9931/v1", "LLAMA_API_KEY"}, 32'768,
                  {"/props", "n_ctx"}),
      self_hosted("vllm", {"http://localhost:8000/v1", "VLLM_API_KEY"}, 32'768,
                  {"/v1/models", "max_model_len"}),
      self_hosted("lmstudio", {"http://localhost:1234/v1", "LM_API_TOKEN"}, 32'768,
                  {"/api/v1/models", "context_length"}),
      local()};
  return kPresets;
}

const Site* Preset::site_at(const std::string& url) const {
  const std::optional<Url> wanted = parse_url(url);
  const auto found = std::ranges::find_if(sites, [&](const Site& site) {
    const std::optional<Url> own = parse_url(site.base_url);
    return wanted && own && wanted->port == own->port && wanted->scheme == own->scheme &&
           (wanted->host == own->host || (wanted->is_loopback() && own->is_loopback()));
  });
  return found == sites.end() ? nullptr : &*found;
}

Endpoint Preset::endpoint() const {
  return {.base_url = sites.front().base_url,
          .model = model,
          .api = api,
          .quirks = quirks,
          .headers = headers,
          .extra_bodies = extra_bodies};
}

const Preset* find_preset(std::string_view name, std::span<const Preset> among) {
  const auto found = std::ranges::find(among, name, &Preset::name);
  return found == among.end() ? nullptr : &*found;
}

const Preset* find_preset_at(const std::string& url, std::span<const Preset> among) {
  const auto found = std::ranges::find_if(
      among, [&](const Preset& preset) { return preset.site_at(url) != nullptr; });
  return found == among.end() ? nullptr : &*found;
}

}  // namespace tenon
