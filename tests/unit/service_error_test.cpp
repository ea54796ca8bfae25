// How each service's errors are classified. tests/e2e/test_service_errors.py runs a sample.
#include "tenon/providers/service_error.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tenon/core/text.hpp"

namespace tenon::test {
namespace {

using Responses = std::initializer_list<HttpResponse>;

/// `fields` are more members of the error, as JSON text. The status 200 means inside a stream.
HttpResponse failure(long status, std::string_view message, std::string_view fields = "") {
  return {status, fmt::format(R"({{"error":{{"message":"{}"{}{}}}}})", message,
                              fields.empty() ? "" : ",", fields)};
}

HttpResponse coded(long status, std::string_view code, std::string_view message = "No.") {
  return failure(status, message, fmt::format(R"("code":"{}")", code));
}

HttpResponse failed_response(std::string_view code, std::string_view message = "No.") {
  return {200, fmt::format(R"({{"type":"response.failed","response":{}}})",
                           coded(200, code, message).body)};
}

HttpResponse gemini_quota(std::string_view period) {
  return {429, replace_all(R"([{"error":{"code":429,"message":"You exceeded your current quota",
    "details":[{"violations":[{"quotaId":"GenerateRequests@PerProjectPerModel"}]},
               {"retryDelay":"0.001s"}]}}])",
                           "@", period)};
}

HttpResponse with_header(HttpResponse response, const char* name, const char* value) {
  response.headers[name] = value;
  return response;
}

enum class Retry { no, yes };

void expect_class(ErrorKind kind, Retry retry, Responses responses, std::string_view advice = "") {
  for (const HttpResponse& response : responses) {
    SCOPED_TRACE(fmt::format("{} {}", response.status, response.body));
    EXPECT_TRUE(response.status != 200 || is_error_event(parse_json(response.body)));
    try {
      throw_service_error(response);
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), kind);
      EXPECT_EQ(dynamic_cast<const TransientError*>(&error) != nullptr, retry == Retry::yes);
      EXPECT_EQ(dynamic_cast<const ReasoningRejected*>(&error), nullptr);
      EXPECT_TRUE(contains(error.what(), advice)) << error.what();
    }
  }
}

TEST(ServiceError, ABadKeyIsNotRetried) {
  expect_class(ErrorKind::auth, Retry::no,
               {failure(401, "Incorrect key"),
                failure(403, "Forbidden"),
                {400, R"([{"error":{"code":400,"message":"API key not valid."}}])"}},
               "LLM_API_KEY");
}

TEST(ServiceError, AnExhaustedQuotaIsNotRetried) {
  expect_class(
      ErrorKind::quota, Retry::no,
      {failure(402, "Insufficient Balance"),
       coded(429, "insufficient_quota"),
       failure(429, "No more", R"("type":"insufficient_quota","code":null)"),
       coded(429, "credit_balance_exhausted"),
       coded(429, "project_spend_limit_exceeded"),
       coded(429, "organization_usage_limit_exceeded"),
       failure(400, "You have reached your specified API usage limits."),
       failure(429, "Cap",
               R"("type":"rate_limit_error","details":{"code":"enforced_spend_limit_reached"})"),
       coded(400, "Arrearage", "Access denied"),
       coded(403, "AllocationQuota.FreeTierOnly", "The free tier is exhausted"),
       failure(403, "Your balance is too low"),
       failure(429, "Suspended", R"("type":"exceeded_current_quota_error")"),
       coded(429, "1113", "余额不足"),
       failure(429, "余额不足", R"("code":1304)"),
       coded(429, "1308"),
       coded(429, "1309"),
       coded(429, "1310"),
       coded(429, "1311"),
       gemini_quota("PerDay"),
       failed_response("insufficient_quota"),
       failure(200, "Your credit balance is too low")},
      "Add credit");
}

TEST(ServiceError, ARefusalIsNotRetried) {
  expect_class(
      ErrorKind::refusal, Retry::no,
      {failure(400, "High risk", R"("type":"content_filter")"), coded(400, "1301", "敏感内容"),
       coded(400, "data_inspection_failed"), failed_response("bio_policy"),
       coded(400, "content_policy_violation"), failure(403, "Your input was flagged")});
}

TEST(ServiceError, AWrongSettingIsNotRetried) {
  expect_class(ErrorKind::config, Retry::no,
               {{404, R"({"error":"no such model"})"},
                failure(400, "max_tokens=9999 cannot be greater than max_model_len=4096"),
                failure(400, "Function tools with reasoning_effort are not supported"),
                failure(400, "llama does not support tools"),
                failure(500, "tools param requires --jinja flag"),
                coded(503, "model_not_found")});
}

TEST(ServiceError, ARejectedRequestIsNotRetried) {
  expect_class(ErrorKind::provider, Retry::no,
               {failure(422, "Bad parameter"),
                failure(500, "Failed to parse tool call arguments as JSON", R"("code":500)"),
                failure(500, "Jinja Exception: roles must alternate", R"("code":500)"),
                with_header(failure(503, "Gone for good"), "x-should-retry", "false"),
                failure(200, "Bad", R"("code":400)")});
}

TEST(ServiceError, ARateLimitIsRetried) {
  expect_class(
      ErrorKind::rate_limit, Retry::yes,
      {coded(429, "rate_limit_exceeded"), failure(429, "Input token count per minute is exceeded"),
       coded(429, "1302", "并发过高"), coded(429, "1303"), coded(429, "1305"), coded(429, "1312"),
       gemini_quota("PerMinute"),
       failed_response("rate_limit_exceeded", "Please try again in 2ms.")});
  expect_class(ErrorKind::quota, Retry::yes,
               {with_header(failure(402, "Credit is held"), "retry-after", "0")});
}

TEST(ServiceError, AServerFailureIsRetried) {
  for (const long status : {408, 409, 500, 502, 503, 529})
    expect_class(ErrorKind::provider, Retry::yes, {failure(status, "Busy")});
  expect_class(
      ErrorKind::provider, Retry::yes,
      {failure(503, "Loading model", R"("code":503)"),
       with_header(failure(400, "Odd"), "x-should-retry", "true"),
       {502, "<html>Bad gateway</html>"},
       failure(200, "Upstream", R"("code":502)"),
       {200, R"({"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}})"},
       {200, R"({"type":"error","code":"server_error","message":"Oops"})"},
       failed_response("server_is_overloaded"),
       {200, R"({"type":"response.failed","response":{"instructions":"credit balance",
                 "error":{"code":"server_error"}}})"}});
}

TEST(ServiceError, TheAdviceFitsTheError) {
  expect_class(ErrorKind::provider, Retry::no,
               {failure(400, "Invalid schema for function 'put_bucket_policy'"),
                failure(400, "tools[3].function.description exceeds the limit of 1024 tokens")},
               "--tools=-NAME");
  expect_class(ErrorKind::provider, Retry::no,
               {failure(400, "max_tokens exceeds the limit of 8192")}, "--max-output-tokens");
  expect_class(ErrorKind::provider, Retry::no, {failure(400, "Model Not Exist")},
               "the model's name");
  expect_class(ErrorKind::refusal, Retry::no, {failure(400, "Content Exists Risk")}, "Reword");
  expect_class(ErrorKind::auth, Retry::no, {failure(400, "Please pass a valid API key")},
               "the key");
}

TEST(ServiceError, AnotherLimitIsNoOverflow) {
  for (const char* text :
       {"Invalid 'input[3].call_id': maximum length 64, got 80",
        "Your token has exceeded its monthly limit", "Budget has been exceeded for token abc",
        "token 额度已超出", "Unexpected token < in JSON; delimiter expected",
        "max_tokens exceeds the limit of 4096 tokens"})
    expect_class(ErrorKind::provider, Retry::no, {failure(400, text)});
}

TEST(ServiceError, AnOverflowIsAContextError) {
  expect_class(
      ErrorKind::context, Retry::no,
      {coded(400, "context_length_exceeded"), failed_response("context_length_exceeded"),
       failure(413, "Too much", R"("type":"request_too_large")"), coded(400, "1261", "超长"),
       failure(400, "Too much", R"("type":"exceed_context_size_error","n_prompt_tokens":9)"),
       failure(200, "Context size has been exceeded.", R"("code":500)"),
       failure(500, "Context size has been exceeded.", R"("type":"server_error")")});
  for (const char* text : {
           "This model's maximum context length is 131072 tokens.",
           "Your input exceeds the context window of this model.",
           "prompt is too long: 213462 tokens > 200000 maximum",
           "Your request exceeded model token limit: 262144",
           "Input token length too long",
           "Range of input length should be [1, 129024]",
           "Prompt too long",
           "Prompt exceeds max length",
           "The input token count (9) exceeds the maximum number of tokens allowed (8)",
           "Input exceeds the maximum allowed input length of 8 tokens",
           "Prompt contains 9 tokens, too large for model with 8 maximum context",
           "the request exceeds the available context size",
           "The number of tokens to keep is greater than the context length",
           "the prompt is longer than the context length",
           "length of prompt_tokens (9) must be less than max_prompt_tokens (8)",
           "Total tokens of image and text exceed max message tokens.",
           "invalid params, context window exceeds limit (2013)",
           "The input (9 tokens) is longer than the model's context length (8 tokens).",
           "This model's maximum prompt length is 8 but the request contains 9 tokens.",
           "Input is too long for requested model.",
           "`inputs` tokens + `max_new_tokens` must be <= 8. Given: 9",
           "The input (9 tokens) does not fit in the window (8)",
           "messages too long",
           "文本长度超出限制",
           "tokens in request more than max tokens allowed",
           "9 tokens (5 in the messages, 4 in the functions), which exceeds the model's limit",
           "Please reduce the length of the messages or completion.",
           "The prompt has 9 tokens, but the configured context size is 8.",
           "输入的 token 数量超过了模型上限",
       }) {
    expect_class(ErrorKind::context, Retry::no, {coded(400, "invalid_request_error", text)});
  }
}

TEST(ServiceError, FreeTextDoesNotOverruleTheStatusOrTheCode) {
  for (const char* text : {"retry_policy exhausted", "content_filter is down", "it was flagged",
                           "the credit balance service is down", "authentication_error upstream",
                           "model_not_found in the cache", "load cannot be greater than 1",
                           "no input token count", "encrypted content"}) {
    expect_class(
        ErrorKind::provider, Retry::yes,
        {failure(500, text), failure(503, text), {502, text}, coded(200, "server_error", text)});
    expect_class(ErrorKind::rate_limit, Retry::yes, {coded(429, "rate_limit_exceeded", text)});
    expect_class(ErrorKind::auth, Retry::no, {failure(401, text)});
    expect_class(ErrorKind::config, Retry::no, {failure(404, text)});
    expect_class(ErrorKind::context, Retry::no, {coded(400, "context_length_exceeded", text)});
  }
  expect_class(
      ErrorKind::provider, Retry::yes,
      {coded(503, "retry_policy"), coded(503, "routing_policy"), failure(200, "retry_policy"),
       failure(503, "No worker has this maximum context length")});
  expect_class(
      ErrorKind::provider, Retry::no,
      {failure(400, "Unknown field retry_policy"), failure(400, "Unknown field rate_limit")});
  expect_class(ErrorKind::auth, Retry::no,
               {failure(403, "Denied by the load balancer"), failure(401, "See /rate_limits"),
                coded(403, "invalid_api_key", "This key has no quota")});
}

TEST(ServiceError, RejectedReasoningHasItsOwnType) {
  for (const HttpResponse& response :
       {failure(400, "This thinking block is bound to a different conversation."),
        failure(400, "Invalid `signature` in `thinking` block"),
        failure(400, "The encrypted content could not be verified."),
        failed_response("invalid_encrypted_content")}) {
    EXPECT_THROW(throw_service_error(response), ReasoningRejected) << response.body;
  }
}

TEST(ServiceError, TheMessageIsFoundInAnyFormat) {
  expect_class(
      ErrorKind::provider, Retry::no,
      {{400, R"({"type":"error","error":{"type":"x","message":"The cause"},"request_id":"r"})"},
       {400, R"([{"error":{"code":400,"message":"The cause","status":"INVALID_ARGUMENT"}}])"},
       {400, R"({"object":"error","message":"The cause","code":null})"},
       {400, R"({"object":"error","message":{"detail":[{"msg":"The cause"}]}})"},
       failure(400, "Provider error", R"("code":400,"metadata":{"raw":"The cause"})"),
       {400, R"({"error":"The cause"})"},
       {400, "The cause"}},
      "The cause");
}

TEST(ServiceError, TheRequestedWaitIsFoundInHeadersOrText) {
  const auto wait = [](const HttpResponse& response) {
    return retry_hint(response).value_or(std::chrono::milliseconds(-1)).count();
  };
  EXPECT_EQ(wait({429, "", {{"retry-after", "90.5"}}}), 90'500);
  EXPECT_EQ(wait({429, "", {{"retry-after", "90"}, {"retry-after-ms", "70000"}}}), 70'000);
  EXPECT_EQ(wait({429,
                  "",
                  {{"date", "Tue, 01 Jan 2030 00:00:00 GMT"},
                   {"retry-after", "Tue, 01 Jan 2030 00:01:30 GMT"}}}),
            90'000);
  EXPECT_EQ(wait(failure(429, "Please try again in 1m20.5s.")), 80'500);
  EXPECT_EQ(wait(failure(429, "Wait", R"("details":[{"retryDelay": "76s"}])")), 76'000);
}

}  // namespace
}  // namespace tenon::test
