#include "tenon/providers/presets.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/text.hpp"
#include "tenon/os/url.hpp"
#include "tenon/providers/model_facts.hpp"

namespace tenon {
namespace {

using When = RequestRule::When;

RequestRule in_chat(When when, std::string patch, std::string models = {}) {
  return {"chat", std::move(models), when, std::move(patch)};
}

const char* const kThinkingOff = R"({"reasoning_effort":null,"thinking":{"type":"disabled"}})";

/// `chat` and `messages` are paths under `origin`.
Site site_of(std::string label, const std::string& origin, const char* chat, const char* messages,
             std::string variable) {
  return {.base_url = origin + chat,
          .key_variable = std::move(variable),
          .label = std::move(label),
          .messages_url = messages == nullptr ? "" : origin + messages};
}

Site secondary(Site site, std::string model = {}) {
  site.is_secondary = true;
  site.model = std::move(model);
  return site;
}

Preset openai() {
  return {"openai",
          {{"https://api.openai.com/v1", "OPENAI_API_KEY", "OPENAI_BASE_URL"}},
          "responses",
          "gpt-6.2-sol",
          272'000,
          {.output_limit_field = "max_completion_tokens",
           .reasoning_field = "",
           .session_field = "prompt_cache_key",
           // Later models have no effort `none`, so they need Responses for tools.
           .rules = {in_chat(When::with_tools, R"({"reasoning_effort":"none"})",
                             "gpt-5.6* gpt-6-sol* gpt-6-luna*"),
                     {"responses", "gpt-[5-9]* o[3-9]*", When::always,
                      R"({"reasoning":{"summary":"auto"}})", "*-chat*"}}}};
}

/// Its models are deployments, whose names the customer chooses.
Preset azure() {
  Preset preset = openai();
  preset.name = "azure";
  preset.sites = {secondary({"", "AZURE_OPENAI_API_KEY", "AZURE_OPENAI_ENDPOINT"})};
  preset.model.clear();
  preset.window = kDefaultWindow;
  preset.quirks.key_header = "api-key";
  preset.model_variables = {"AZURE_OPENAI_DEPLOYMENT", "AZURE_OPENAI_DEPLOYMENT_NAME"};
  preset.hosts = "*.openai.azure.com *.cognitiveservices.azure.com";
  preset.default_path = "/openai/v1";
  preset.other_api = "chat";
  return preset;
}

Preset anthropic() {
  const Site with_key{"https://api.anthropic.com", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"};
  Site with_token = secondary({with_key.base_url, "ANTHROPIC_AUTH_TOKEN", with_key.url_variable});
  with_token.takes_only_bearer = true;
  // Later models always reason. Their reasoning is bound to all earlier input, including the tools.
  const RequestRule bound_thinking{"messages",
                                   "claude-*",
                                   When::always,
                                   R"({"thinking":{"type":"adaptive","display":"summarized",
                      "block_binding":{"prefix_mismatch_behavior":"drop_block"}}})",
                                   kEarlyClaudeModels,
                                   "anthropic-beta: thinking-binding-controls-2026-08-01",
                                   "/thinking/block_binding"};
  return {.name = "anthropic",
          .sites = {with_key, with_token},
          .api = "messages",
          .model = "claude-sonnet-5-5",
          .window = 200'000,
          .quirks = {.rules = {bound_thinking}},
          .model_variables = {"ANTHROPIC_MODEL", "ANTHROPIC_DEFAULT_SONNET_MODEL"}};
}

Preset deepseek() {
  return {"deepseek",
          {site_of("", "https://api.deepseek.com", "", "/anthropic", "DEEPSEEK_API_KEY")},
          "chat",
          "deepseek-flash",
          1'000'000,
          {.reasoning_field = "reasoning_content",
           .needs_output_limit = true,
           .rules = {in_chat(When::effort_is_none, kThinkingOff)}}};
}

Preset qwen() {
  const auto region = [](const char* label, const std::string& host) {
    return site_of(label, "https://" + host + ".aliyuncs.com",
                   contains(host, "coding") ? "/v1" : "/compatible-mode/v1", "/apps/anthropic",
                   "DASHSCOPE_API_KEY");
  };
  return {
      "qwen",
      {region("China", "dashscope"), region("Singapore", "dashscope-intl"),
       region("US", "dashscope-us"),
       secondary(region("Coding plan, China", "coding.dashscope"), "qwen3.5-plus"),
       secondary(region("Coding plan, international", "coding-intl.dashscope"), "qwen3.5-plus")},
      "chat",
      "qwen-plus",
      kDefaultWindow,
      {.marks_cache_for = "qwen*",
       .rules = {in_chat(When::always, R"({"preserve_thinking":true})"),
                 in_chat(When::effort_is_set,
                         R"({"reasoning_effort":null,"enable_thinking":true})"),
                 in_chat(When::effort_is_none, R"({"enable_thinking":false})")},
       .quota_means_rate = true}};
}

Preset kimi() {
  return {
      "kimi",
      {site_of("International", "https://api.moonshot.ai", "/v1", "/anthropic", "MOONSHOT_API_KEY"),
       site_of("China", "https://api.moonshot.cn", "/v1", "/anthropic", "MOONSHOT_API_KEY"),
       secondary(
           site_of("Coding plan", "https://api.kimi.com", "/coding/v1", "/coding", "KIMI_API_KEY"),
           "kimi-for-coding")},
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
                         "kimi-k2.6*"),
                 in_chat(When::effort_is_none, R"({"thinking":null})"),
                 in_chat(When::effort_is_none, kThinkingOff)}}};
}

Preset glm() {
  return {
      "glm",
      {site_of("International", "https://api.z.ai/api", "/paas/v4", "/anthropic", "ZAI_API_KEY"),
       site_of("China", "https://open.bigmodel.cn/api", "/paas/v4", "/anthropic",
               "ZHIPUAI_API_KEY"),
       secondary(site_of("Coding plan, international", "https://api.z.ai/api", "/coding/paas/v4",
                         "/anthropic", "ZAI_API_KEY")),
       secondary(site_of("Coding plan, China", "https://open.bigmodel.cn/api", "/coding/paas/v4",
                         "/anthropic", "ZHIPUAI_API_KEY"))},
      "chat",
      "glm-5.1",
      200'000,
      {.has_tool_choice = false,
       .rules = {in_chat(When::with_tools, R"({"tool_stream":true})"),
                 in_chat(When::always, R"({"thinking":{"type":"enabled","clear_thinking":false}})"),
                 in_chat(When::effort_is_none, kThinkingOff)}}};
}

/// A service whose key chooses it only if no main service has one, and whose own default for the
/// output is too low to write a large file.
Preset secondary_with_output_limit(std::string name, std::vector<Site> sites, std::string model) {
  for (Site& site : sites) site.is_secondary = true;
  return {.name = std::move(name),
          .sites = std::move(sites),
          .model = std::move(model),
          .quirks = {.needs_output_limit = true}};
}

Preset minimax() {
  const auto region = [](const char* label, const char* origin) {
    return site_of(label, origin, "/v1", "/anthropic", "MINIMAX_API_KEY");
  };
  Site old = region("China", "https://api.minimaxi.com");
  old.is_old_address = true;
  return secondary_with_output_limit("minimax",
                                     {region("International", "https://api.minimax.io"),
                                      region("China", "https://api.minimax.cn"), old},
                                     "MiniMax-M3");
}

Preset siliconflow() {
  const auto region = [](const char* label, const char* origin) {
    return site_of(label, origin, "/v1", nullptr, "SILICONFLOW_API_KEY");
  };
  return secondary_with_output_limit("siliconflow",
                                     {region("China", "https://api.siliconflow.cn"),
                                      region("International", "https://api.siliconflow.com")},
                                     "deepseek-ai/DeepSeek-V4-Flash");
}

Preset volcengine() {
  const std::string origin = "https://ark.cn-beijing.volces.com/api";
  return secondary_with_output_limit(
      "volcengine",
      {site_of("Pay as you go", origin, "/v3", nullptr, "ARK_API_KEY"),
       secondary(site_of("Coding plan", origin, "/coding/v3", "/coding", "ARK_API_KEY"),
                 "ark-code-latest")},
      "doubao-seed-2-1-pro-260915");
}

Preset modelscope() {
  return secondary_with_output_limit(
      "modelscope", {{"https://api-inference.modelscope.cn/v1", "MODELSCOPE_API_KEY"}},
      "Qwen/Qwen3.5-122B-A10B");
}

Preset gemini() {
  return {"gemini",
          {{"https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"}},
          "chat",
          "gemini-3.8-flash",
          1'048'576,
          {.reasoning_field = "",
           .placeholder_signature = "skip_thought_signature_validator",
           .needs_openapi_schemas = true,
           .rules = {in_chat(When::always, R"({"stream_options":null})")}}};
}

Preset openrouter() {
  return {"openrouter",
          {{"https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"}},
          "chat",
          "deepseek/deepseek-v4-flash",
          kDefaultWindow,
          {.effort_field = "/reasoning/effort",
           .marks_cache_for = "qwen*",
           .session_header = "x-session-id",
           .rules = {in_chat(When::always, R"({"cache_control":{"type":"ephemeral"}})",
                             "*anthropic/*")}}};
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
                     .hides_bad_calls = true,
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
      minimax(),
      siliconflow(),
      volcengine(),
      modelscope(),
      azure(),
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
  if (!wanted) return nullptr;
  if (wanted->scheme == "https" && names_model(hosts, wanted->host)) return &sites.front();
  const Site* found = nullptr;
  for (const Site& site : sites) {
    const std::optional<Url> own = parse_url(site.base_url);
    if (!own || wanted->port != own->port || wanted->scheme != own->scheme ||
        (wanted->host != own->host && !(wanted->is_loopback() && own->is_loopback())))
      continue;
    if (url.starts_with(site.base_url) || url == site.messages_url) return &site;
    if (found == nullptr) found = &site;
  }
  return found;
}

std::string Preset::other_sites(const Endpoint& endpoint) const {
  std::vector<std::string> lines;
  for (const Site& site : sites) {
    const std::string url = site.url_for(endpoint.api);
    if (site.label.empty() || site.is_old_address || url == endpoint.base_url) continue;
    const bool has_own_variable = !site.is_secondary && endpoint.key_variable != "LLM_API_KEY" &&
                                  endpoint.key_variable != site.key_variable;
    lines.push_back(fmt::format("  {} ({}{})", url, site.label,
                                has_own_variable ? "; its key goes in " + site.key_variable : ""));
  }
  return join(lines, "\n");
}

Endpoint Preset::endpoint() const {
  return {.base_url = sites.front().base_url,
          .model = model,
          .api = api,
          .quirks = quirks,
          .headers = headers,
          .extra_bodies = extra_bodies,
          .other_api = other_api};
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
