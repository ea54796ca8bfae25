#include "tenon/providers/prices.hpp"

#include <algorithm>
#include <vector>

#include "tenon/core/text.hpp"
#include "tenon/providers/model_facts.hpp"
#include "tenon/providers/presets.hpp"

namespace tenon {
namespace {

struct PriceList {
  std::string_view preset;
  std::string_view site;  ///< A part of the URL.
  std::vector<Price> prices;
};

Price claude_price(const char* models, double input, double cached, double output) {
  return {models, input, cached, output, "USD", 1.25};
}

Price price_up_to(std::int64_t tokens, Price price) {
  price.input_limit = tokens;
  return price;
}

/// As of 2026-12-29, from the tables of genai-prices 0.4.1 and, for Qwen, of LiteLLM 1.115. The
/// first list that fits a service counts. A model is named exactly, because a newer one of its
/// family may cost more.
std::vector<PriceList> price_lists() {
  constexpr std::int64_t kShort = 272'000;
  return {
      {kLocalProvider, "", {{"*", 0, 0, 0}}},
      {"deepseek",
       "",
       {{"deepseek-flash deepseek-v4-flash", 0.15, 0.003, 0.6, "USD", 1, INT64_MAX, true},
        {"deepseek-v4-pro", 0.66, 0.022, 1.98, "USD", 1, INT64_MAX, true}}},
      {"anthropic",
       "",
       {claude_price("claude-haiku-4-5 claude-haiku-4-5-20*", 1, 0.1, 5),
        price_up_to(100'000, claude_price("claude-haiku-5-5", 0.1, 0.01, 0.5)),
        price_up_to(200'000, claude_price("claude-sonnet-4-5 claude-sonnet-4-5-20*", 3, 0.3, 15)),
        claude_price("claude-sonnet-4-6", 3, 0.3, 15), claude_price("claude-sonnet-5", 2, 0.2, 10),
        claude_price("claude-sonnet-5-[56]", 2, 0.1, 10),
        claude_price("claude-opus-4-[5-8] claude-opus-4-5-20* claude-opus-5", 5, 0.5, 25),
        claude_price("claude-opus-5-[56]", 4, 0.2, 20), claude_price("claude-fable-5", 10, 1, 50),
        claude_price("claude-fable-5-1", 10, 0.25, 50),
        claude_price("claude-fable-5-2", 8, 0.2, 40)}},
      {"openai",
       "",
       {{"gpt-4.1", 2, 0.5, 8},
        {"gpt-5 gpt-5.1", 1.25, 0.125, 10},
        {"gpt-5-mini", 0.25, 0.025, 2},
        {"gpt-5.[23] gpt-5.3-codex", 1.75, 0.175, 14},
        {"gpt-5.4-mini", 0.75, 0.075, 4.5},
        price_up_to(kShort, {"gpt-5.4", 2.5, 0.25, 15}),
        price_up_to(kShort, {"gpt-5.5 gpt-5.6-sol", 5, 0.5, 30}),
        price_up_to(kShort, {"gpt-5.6-terra", 2, 0.2, 12}),
        price_up_to(kShort, {"gpt-5.6-luna", 0.2, 0.02, 1.2}),
        price_up_to(kShort, {"gpt-6-luna", 0.1, 0.01, 0.5}),
        price_up_to(kShort, {"gpt-6-sol", 2, 0.2, 10}),
        price_up_to(kShort, {"gpt-6.[12]-sol", 2, 0.1, 10}),
        price_up_to(kShort, {"gpt-6.1-terra", 1, 0.05, 5}),
        price_up_to(kShort, {"gpt-6-astra", 10, 1, 50}),
        price_up_to(kShort, {"gpt-6.[23]-astra", 8, 0.4, 40})}},
      // Coding plans are subscriptions.
      {"qwen", "coding", {}},
      {"qwen",
       "dashscope-intl",
       {price_up_to(256'000, {"qwen-plus", 0.4, 0.08, 1.2}),
        price_up_to(256'000, {"qwen-flash", 0.05, 0.01, 0.4}),
        price_up_to(256'000, {"qwen3.7-plus", 0.4, 0.08, 1.6}),
        {"qwen3.7-max", 2.5, 0.5, 7.5},
        {"qwen3.8-max", 2, 0.25, 6},
        {"qwen3.8-flash", 0.15, 0.016, 0.47},
        {"qwen4-max", 1.5, 0.075, 4.5}}},
      {"kimi", "/coding", {}},
      {"kimi", "moonshot.cn", {}},
      {"kimi",
       "",
       {{"kimi-k2.5", 0.6, 0.1, 3},
        {"kimi-k2.6", 0.95, 0.16, 4},
        {"kimi-k2.7-code", 0.95, 0.19, 4},
        {"kimi-k3", 3, 0.3, 15},
        {"kimi-k3.1-pro", 2, 0.2, 10}}},
      {"glm", "/coding", {}},
      {"glm",
       "bigmodel.cn",
       {{"glm-5.[2-4]", 8, 2, 28, "CNY"}, {"glm-5.3-flash", 0.8, 0.23, 2.8, "CNY"}}},
      {"glm",
       "",
       {{"glm-4.[5-7]", 0.6, 0.11, 2.2},
        {"glm-5", 1, 0.2, 3.2},
        {"glm-5.[1-4]", 1.4, 0.26, 4.4},
        {"glm-5.3-flash", 0.15, 0.03, 0.5}}},
  };
}

/// From 01:00 to 04:00 and from 06:00 to 10:00 UTC, Monday to Friday.
bool is_peak_hour(std::time_t time) {
  const std::int64_t hour = time / 3600 % 24;
  const std::int64_t days_after_monday = (time / 86'400 + 3) % 7;
  return days_after_monday < 5 && ((hour >= 1 && hour < 4) || (hour >= 6 && hour < 10));
}

std::optional<Price> first_price_for(const std::string& model, std::span<const Price> prices) {
  const auto found = std::ranges::find_if(
      prices, [&](const Price& one) { return names_model(one.models, model); });
  return found == prices.end() ? std::nullopt : std::optional(*found);
}

}  // namespace

std::optional<Cost> Price::of(const Usage& usage, std::time_t time) const {
  if (usage.input_tokens == 0 || usage.input_tokens > input_limit) return std::nullopt;
  const auto millions = [](std::int64_t tokens) {
    return static_cast<double>(std::max<std::int64_t>(tokens, 0)) / 1e6;
  };
  const double amount = input * millions(usage.input_tokens - usage.cached_tokens) +
                        input * (cache_write_factor - 1) * millions(usage.cache_write_tokens) +
                        cached * millions(usage.cached_tokens) +
                        output * millions(usage.output_tokens);
  return Cost{has_peak_hours && is_peak_hour(time) ? 2 * amount : amount, currency};
}

std::vector<Price> list_prices(const std::string& preset, const std::string& url) {
  for (PriceList& list : price_lists()) {
    if (list.preset == preset && contains(url, list.site)) return std::move(list.prices);
  }
  return {};
}

std::optional<Price> price_of(const std::string& preset, const std::string& url,
                              const std::string& model, std::span<const Price> own) {
  if (std::optional<Price> price = first_price_for(model, own)) return price;
  return first_price_for(model, list_prices(preset, url));
}

}  // namespace tenon
