#include "tenon/providers/service_error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "tenon/core/json.hpp"
#include "tenon/core/text.hpp"
#include "tenon/providers/retry_hint.hpp"

namespace tenon {
namespace {

struct ErrorClass {
  ErrorKind kind;
  bool passes;  ///< With time, so that another try may succeed.
  std::vector<long> statuses;
  std::vector<std::string_view> phrases;  ///< Any of them in the body, in lower case.
  std::vector<long> codes;                ///< GLM's own numbers.
  std::string_view advice;                ///< `{}` is the key's variable.
};

constexpr std::string_view kAddCredit = "Add credit to the account, or use another provider.";

/// The first row that matches wins.
const std::vector<ErrorClass>& error_classes() {
  static const std::vector<ErrorClass> kClasses = {
      {ErrorKind::quota,
       false,
       {402},
       {"insufficient_quota", "credit balance", "credit_balance", "insufficient balance",
        "arrearage", "spend_limit", "usage_limit_exceeded", "api usage limits",
        "reached your usage limit", "exceeded_current_quota", "freetieronly",
        "free allocated quota", "requestsperday", "permodelperday"},
       {1113, 1304, 1308, 1309, 1310, 1311},
       kAddCredit},
      {ErrorKind::rate_limit,
       true,
       {429},
       {"rate_limit", "slow_down"},
       {1302, 1303, 1305, 1312},
       "Wait a little, and try again."},
      {ErrorKind::context,
       false,
       {413},
       {"context_length_exceeded", "maximum context length", "exceeds the context",
        "prompt is too long", "prompt too long", "range of input length", "exceed_context_size",
        "exceeds the available context", "exceeded model token limit", "request_too_large",
        "input token length too long", "prompt exceeds max length", "input token count",
        "maximum allowed input length", "too large for model with", "than the context length",
        "context size has been exceeded"},
       {1261},
       "This does not fit the model's window, even when compacted. Shorten the prompt, lower "
       "--max-output-tokens, or use a model with a larger window."},
      {ErrorKind::config, false, {}, {"cannot be greater than"}, {}, "Lower --max-output-tokens."},
      {ErrorKind::refusal,
       false,
       {},
       {"content_filter", "data_inspection_failed", "invalid_prompt", "_policy", "was flagged"},
       {1301},
       "Reword the task, or choose another model."},
      {ErrorKind::auth,
       false,
       {401, 403},
       {"authentication_error", "invalid_api_key", "api key not valid", "api_key_invalid"},
       {},
       "Check the key in {}, and that it is for this URL and region."},
      {ErrorKind::config,
       false,
       {301, 302, 303, 307, 308, 404, 405},
       {"model_not_found"},
       {},
       "Check --base-url, --api and --model."},
      {ErrorKind::config,
       false,
       {},
       {"does not support tools", "--enable-auto-tool-choice", "--jinja"},
       {},
       "Turn tools on in the server, or try --calls guided."},
      {ErrorKind::config,
       false,
       {},
       {"function tools with reasoning_effort"},
       {},
       "Use --api responses, or --reasoning-effort none."},
      {ErrorKind::provider,
       false,
       {},
       {"failed to parse tool call", "roles must alternate", "raise_exception", "jinja exception",
        "must be at the beginning"},
       {},
       "The server's chat template does not take this conversation. Try --calls guided."},
  };
  return kClasses;
}

/// The object that has the error's message, type and code.
Json error_object(std::string_view body) {
  Json json = try_parse_json(body).value_or(Json());
  if (json.is_array() && !json.empty()) json = Json(json.front());
  if (json.contains("response")) json = Json(member(json["response"], "error"));
  return member(json, "error").is_object() ? json["error"] : json;
}

long numeric_code(const Json& error) {
  const Json& code = member(error, "code");
  const Json number = code.is_string() ? try_parse_json(code.get<std::string>()).value_or(0) : code;
  return number.is_number_integer() ? number.get<long>() : 0;
}

/// Inside a stream, the status that the error would have had outside.
long effective_status(long status, const Json& error) {
  if (status != 200) return status;
  const long code = numeric_code(error);
  if (code >= 400 && code < 600) return code;
  return string_member(error, "type") == "invalid_request_error" ? 400 : 500;
}

ErrorClass classify(const HttpResponse& response, const Quirks& quirks) {
  const Json error = error_object(response.body);
  const long status = effective_status(response.status, error);
  std::string lower = ascii_lower(response.body);
  if (quirks.quota_means_rate && !contains(lower, "free ") &&
      contains(lower, "insufficient_quota")) {
    lower = "rate_limit";
  }
  if (status == 403 && error.is_object() &&
      (contains(lower, "balance") || contains(lower, "quota"))) {
    return {ErrorKind::quota, false, {}, {}, {}, kAddCredit};
  }
  for (ErrorClass row : error_classes()) {
    if (std::ranges::count(row.statuses, status) == 0 &&
        std::ranges::count(row.codes, numeric_code(error)) == 0 &&
        std::ranges::none_of(row.phrases, [&](auto phrase) { return contains(lower, phrase); })) {
      continue;
    }
    // OpenRouter's 402 names a time when credit is only held by other requests.
    row.passes = row.passes || (status == 402 && response.headers.contains("retry-after"));
    return row;
  }
  const bool passes = status == 408 || status == 409 || status >= 500;
  return {ErrorKind::provider,
          passes,
          {},
          {},
          {},
          passes ? "Try again later." : "Check the model's name and its settings."};
}

}  // namespace

std::string service_message(std::string_view body) {
  const Json error = error_object(body);
  std::string message = string_member(error, "message");
  if (message.empty()) message = string_member(error, "error");
  if (message.empty()) message = make_valid_utf8(trim(body));
  // OpenRouter's own message is only that the service behind it failed.
  const std::string upstream = string_member(member(error, "metadata"), "raw");
  return abbreviate(upstream.empty() ? message : message + ": " + upstream, 1000);
}

bool is_error_event(const Json& event) {
  if (event.is_array()) return !event.empty() && event.front().contains("error");
  const std::string type = string_member(event, "type");
  return !member(event, "error").is_null() || type == "error" || type == "response.failed" ||
         string_member(event, "object") == "error";
}

void throw_service_error(HttpResponse response, const Endpoint& endpoint) {
  // A failed response of Responses quotes the request, whose words must not decide the class.
  if (const Json error = error_object(response.body); error.is_object())
    response.body = to_text(error);
  const ErrorClass found = classify(response, endpoint.quirks);
  const std::string message = fmt::format(
      "The model's service {}: {}\n{}",
      response.status == 200 ? "failed midway" : fmt::format("answered {}", response.status),
      service_message(response.body),
      fmt::format(fmt::runtime(found.advice), endpoint.key_variable));
  const std::string verdict = response.header("x-should-retry");
  if (verdict == "true" || (found.passes && verdict != "false")) {
    throw TransientError(found.kind, message, retry_hint(response));
  }
  throw Error(found.kind, message);
}

}  // namespace tenon
