// Which URL, key, format and limits a user's variables lead to. Nothing is sent.
#include "tenon/app/model_choice.hpp"

#include <gtest/gtest.h>

#include "tenon/core/text.hpp"
#include "tenon/providers/model_facts.hpp"
#include "tenon/providers/service_error.hpp"
#include "tenon/providers/wire/request_parts.hpp"
#include "tenon/providers/wire/wire.hpp"

namespace tenon::test {
namespace {

ModelChoice choice_for(Environment variables) {
  variables["HOME"] = "/nonexistent";
  return choose_model(load_configuration({.flags = {}, .environment = variables}, Load::no_files),
                      {});
}

Envelope request_for(const Environment& variables) {
  const Endpoint endpoint = choice_for(variables).endpoint;
  Envelope envelope = wire_format(endpoint.api).envelope(endpoint, {});
  complete_envelope(endpoint, envelope);
  return envelope;
}

std::string error_for(const Environment& variables, const HttpResponse& response) {
  try {
    throw_service_error(response, choice_for(variables).endpoint);
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(ModelChoice, AVendorsGuideForClaudeCodeIsEnough) {
  for (const auto& [url, model] :
       {std::pair("https://api.deepseek.com/anthropic", "deepseek-flash"),
        {"https://api.moonshot.cn/anthropic", "kimi-k2.6"},
        {"https://api.kimi.com/coding", "kimi-for-coding"},
        {"https://open.bigmodel.cn/api/anthropic", "glm-5.1"},
        {"https://api.minimax.io/anthropic", "MiniMax-M3"}}) {
    // Some guides name no model, and some end the URL with a slash.
    Environment variables = {{"ANTHROPIC_BASE_URL", url + std::string("/")},
                             {"ANTHROPIC_AUTH_TOKEN", "token"}};
    EXPECT_EQ(request_for(variables).url, url + std::string("/v1/messages"));
    EXPECT_EQ(request_for(variables).body["model"], model);
    variables["ANTHROPIC_MODEL"] = "named[1M]";
    const ModelChoice choice = choice_for(variables);
    EXPECT_EQ(choice.endpoint.model + " " + choice.endpoint.key, "named token");
    EXPECT_EQ(choice.window, 1'000'000);
  }
}

TEST(ModelChoice, EachSiteGetsItsOwnPath) {
  const std::vector<std::pair<Environment, std::string>> cases = {
      {{{"KIMI_API_KEY", "k"}}, "https://api.kimi.com/coding/v1/chat/completions"},
      {{{"MOONSHOT_API_KEY", "k"}, {"TENON_API", "messages"}},
       "https://api.moonshot.ai/anthropic/v1/messages"},
      {{{"MOONSHOT_API_KEY", "k"}, {"LLM_BASE_URL", "https://api.moonshot.cn/v1"}},
       "https://api.moonshot.cn/v1/chat/completions"},
      {{{"ZHIPUAI_API_KEY", "k"}, {"TENON_API", "messages"}},
       "https://open.bigmodel.cn/api/anthropic/v1/messages"},
      {{{"ZAI_API_KEY", "k"}, {"LLM_BASE_URL", "https://api.z.ai/api/coding/paas/v4"}},
       "https://api.z.ai/api/coding/paas/v4/chat/completions"},
      {{{"DASHSCOPE_API_KEY", "k"}, {"TENON_API", "messages"}},
       "https://dashscope.aliyuncs.com/apps/anthropic/v1/messages"},
      {{{"DEEPSEEK_API_KEY", "k"}, {"LLM_BASE_URL", "https://api.deepseek.com/anthropic"}},
       "https://api.deepseek.com/anthropic/v1/messages"},
      {{{"MINIMAX_API_KEY", "k"}}, "https://api.minimax.io/v1/chat/completions"},
      {{{"SILICONFLOW_API_KEY", "k"}}, "https://api.siliconflow.cn/v1/chat/completions"},
      {{{"ARK_API_KEY", "k"}}, "https://ark.cn-beijing.volces.com/api/v3/chat/completions"},
      {{{"MODELSCOPE_API_KEY", "k"}}, "https://api-inference.modelscope.cn/v1/chat/completions"},
      {{{"AZURE_OPENAI_API_KEY", "k"},
        {"AZURE_OPENAI_ENDPOINT", "https://team.openai.azure.com/"},
        {"AZURE_OPENAI_DEPLOYMENT", "main"}},
       "https://team.openai.azure.com/openai/v1/responses"},
      {{{"AZURE_OPENAI_API_KEY", "k"},
        {"LLM_MODEL_ID", "main"},
        {"LLM_BASE_URL", "https://team.openai.azure.com/openai/deployments/main?api-version=1"}},
       "https://team.openai.azure.com/openai/deployments/main/chat/completions?api-version=1"},
      {{{"OPENAI_API_KEY", "k"}, {"OPENAI_BASE_URL", "https://api.openai.com/v1"}},
       "https://api.openai.com/v1/responses"},
  };
  for (const auto& [variables, url] : cases) {
    EXPECT_EQ(request_for(variables).url, url);
    EXPECT_EQ(choice_for(variables).endpoint.key, "k") << url;
  }
}

TEST(ModelChoice, AKeyGoesOnlyToTheSiteThatTheUserChose) {
  for (const char* url : {"https://gateway.test/v1", "https://api.moonshot.cn.evil.test/v1",
                          "https://team.openai.azure.com.evil.test/v1"}) {
    EXPECT_EQ(choice_for({{"MOONSHOT_API_KEY", "k"},
                          {"AZURE_OPENAI_API_KEY", "k"},
                          {"ANTHROPIC_AUTH_TOKEN", "k"},
                          {"LLM_BASE_URL", url},
                          {"LLM_MODEL_ID", "m"}})
                  .endpoint.key,
              "");
  }
  EXPECT_EQ(choice_for({{"ANTHROPIC_API_KEY", "own"},
                        {"ANTHROPIC_AUTH_TOKEN", "theirs"},
                        {"ANTHROPIC_BASE_URL", "https://gateway.test"}})
                .endpoint.key,
            "theirs");
}

TEST(ModelChoice, ATokenStaysWithItsUrl) {
  Environment variables = {{"ANTHROPIC_BASE_URL", "https://api.deepseek.com/anthropic"},
                           {"ANTHROPIC_AUTH_TOKEN", "theirs"},
                           {"ARK_API_KEY", "other"}};
  EXPECT_EQ(choice_for(variables).endpoint.key, "theirs");
  variables["OPENAI_API_KEY"] = "released";
  EXPECT_TRUE(contains(choice_for(variables).cautions.at(0), "--provider anthropic"));
  variables["LLM_BASE_URL"] = "https://api.anthropic.com";
  EXPECT_THROW(choice_for(variables), Error);
  variables["ANTHROPIC_API_KEY"] = "own";
  EXPECT_EQ(choice_for(variables).endpoint.key, "own");
}

TEST(ModelChoice, ANewProviderDoesNotChangeAnExistingChoice) {
  EXPECT_EQ(choice_for({{"DEEPSEEK_API_KEY", "old"}, {"ARK_API_KEY", "new"}}).endpoint.key, "old");
  EXPECT_TRUE(choice_for({{"ARK_API_KEY", "new"}, {"LLM_MODEL_ID", "model.gguf"}}).local);
  const ModelChoice hub =
      choice_for({{"SILICONFLOW_API_KEY", "new"}, {"LLM_MODEL_ID", "Owner/Repo"}});
  EXPECT_TRUE(hub.local && contains(hub.cautions.at(0), "--provider siliconflow"));
  EXPECT_TRUE(choice_for({{"AZURE_OPENAI_API_KEY", "without its endpoint"}}).local);
}

TEST(ModelChoice, ARefusedKeyNamesTheOtherSites) {
  const std::string kimi = error_for({{"MOONSHOT_API_KEY", "k"}}, {401, "Invalid Authentication"});
  EXPECT_TRUE(contains(kimi, "https://api.moonshot.cn/v1") &&
              contains(kimi, "https://api.kimi.com/coding/v1") && !contains(kimi, "moonshot.ai"))
      << kimi;
  EXPECT_TRUE(contains(error_for({{"DASHSCOPE_API_KEY", "k"}}, {401, "No"}), "dashscope-intl"));
  const std::string glm =
      error_for({{"ZAI_API_KEY", "k"}}, {429, R"({"error":{"code":"1113","message":"Recharge"}})"});
  EXPECT_TRUE(contains(glm, "https://api.z.ai/api/coding/paas/v4") && contains(glm, "coding plan"))
      << glm;
}

TEST(ModelChoice, FactsFollowTheModel) {
  const auto window = [](const char* variable, const char* model) {
    return choice_for({{variable, "k"}, {"LLM_MODEL_ID", model}}).window;
  };
  EXPECT_EQ(window("OPENAI_API_KEY", "gpt-6.2-sol"), 272'000);
  EXPECT_EQ(window("OPENAI_API_KEY", "gpt-4o"), 128'000);
  EXPECT_EQ(window("ANTHROPIC_API_KEY", "claude-sonnet-5-5"), 1'000'000);
  EXPECT_EQ(window("ANTHROPIC_API_KEY", "claude-haiku-4-5-20251001"), 200'000);
  EXPECT_EQ(window("OPENROUTER_API_KEY", "deepseek/deepseek-v4-flash"), 1'000'000);
  EXPECT_EQ(request_for({{"ANTHROPIC_API_KEY", "k"}}).body["max_tokens"], 128'000);
  EXPECT_EQ(request_for({{"DEEPSEEK_API_KEY", "k"}}).body["max_tokens"], 128'000);
  EXPECT_EQ(request_for({{"ARK_API_KEY", "k"}}).body["max_tokens"], 32'000);
  EXPECT_EQ(request_for({{"LLM_BASE_URL", "https://gateway.test/anthropic"}, {"LLM_MODEL_ID", "m"}})
                .body["max_tokens"],
            32'000);
}

TEST(ModelChoice, AnUnknownClaudeIsANewOne) {
  const auto thinks = [](const char* model) {
    return request_for({{"ANTHROPIC_API_KEY", "k"}, {"LLM_MODEL_ID", model}})
        .body.contains("thinking");
  };
  for (const char* model : {"claude-sonnet-5-6", "claude-mythos-5-1", "claude-opus-7"})
    EXPECT_TRUE(thinks(model)) << model;
  for (const char* model :
       {"claude-3-7-sonnet-latest", "claude-sonnet-4-20250514", "claude-haiku-4-5"})
    EXPECT_FALSE(thinks(model)) << model;
}

TEST(ModelChoice, AnEffortBecomesTheNearestThatTheModelTakes) {
  EXPECT_EQ(nearest_effort("none", "low high"), "low");
  EXPECT_EQ(nearest_effort("medium", "low high"), "high");
  EXPECT_EQ(nearest_effort("max", "low high"), "high");
  EXPECT_EQ(nearest_effort("max", ""), "max");
}

}  // namespace
}  // namespace tenon::test
