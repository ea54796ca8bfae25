#include "tenon/providers/service_error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "tenon/core/json.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

/// A service reports an error by its status, by labels such as `type` and `code`, and by free text.
/// Free text can mention anything, so it counts only if no label is known, and only with a status
/// that services really use for that error.
struct ErrorClass {
  ErrorKind kind;
  std::string_view advice;                     ///< `{}` is the name of the key's variable.
  std::vector<long> statuses = {};             ///< These identify the class by themselves.
  std::vector<std::string_view> phrases = {};  ///< In lower case. Found in labels or in text.
  std::vector<long> text_statuses = {400};     ///< With these, a phrase counts in free text.
  std::vector<long> codes = {};                ///< GLM's numeric codes.
  bool is_transient = false;
  bool rejects_reasoning = false;
};

/// The first row that matches wins.
const std::vector<ErrorClass>& error_classes() {
  static const std::vector<ErrorClass> kClasses = {
      {ErrorKind::quota,
       "Add credit to the account, or use another provider.",
       {402},
       {"insufficient_quota", "credit balance", "credit_balance", "insufficient balance",
        "arrearage", "spend_limit", "usage_limit_exceeded", "api usage limits",
        "reached your usage limit", "exceeded_current_quota", "freetieronly",
        "free allocated quota", "requestsperday", "permodelperday"},
       {400, 403, 429},
       {1113, 1304, 1308, 1309, 1310, 1311}},
      {.kind = ErrorKind::rate_limit,
       .advice = "Wait a little, and try again.",
       .statuses = {429},
       .phrases = {"rate_limit", "slow_down"},
       .text_statuses = {},
       .codes = {1302, 1303, 1305, 1312},
       .is_transient = true},
      {ErrorKind::context,
       "The request does not fit the model's context window, even after compaction. Shorten the "
       "prompt, lower --max-output-tokens, or use a model with a larger window.",
       {413},
       {"context_length_exceeded", "maximum context length", "exceeds the context",
        "prompt is too long", "prompt too long", "range of input length", "exceed_context_size",
        "exceeds the available context", "exceeded model token limit", "request_too_large",
        "input token length too long", "prompt exceeds max length", "input token count (",
        "input token count exceeds", "maximum allowed input length", "too large for model with",
        "than the context length", "max message tokens", "context size has been exceeded"},
       {400, 500, 502},
       {1261}},
      {ErrorKind::provider,
       "The service does not accept one of the tools. Leave that out with --tools=-NAME.",
       {},
       {"invalid schema", "invalid_function_parameters", "function name is invalid", "json schema",
        "input_schema", "tools[", "tools.function", "function_declarations", "too many tools"}},
      {ErrorKind::config, "Lower --max-output-tokens.", {}, {"cannot be greater than"}},
      {ErrorKind::refusal,
       "Reword the task, or choose another model.",
       {},
       {"content_filter", "data_inspection_failed", "invalid_prompt", "content_policy",
        "usage_policy", "was flagged", "content exists risk", "inappropriate content",
        "sensitivecontent", "new_sensitive", "considered high risk", "敏感"},
       {400, 403},
       {1301}},
      {ErrorKind::auth,
       "Check the key in {}, and that it is valid for this URL and region.",
       {401, 403},
       {"authentication_error", "invalid_api_key", "api key not valid", "api_key_invalid",
        "valid api key", "api key expired"}},
      {ErrorKind::config,
       "Check --base-url, --api and --model.",
       {301, 302, 303, 307, 308, 404, 405},
       {"model_not_found"}},
      {ErrorKind::config,
       "Enable tool calls in the server, or try --calls guided.",
       {},
       {"does not support tools", "--enable-auto-tool-choice", "--jinja"},
       {400, 500}},
      {ErrorKind::config, "Use --api responses.", {}, {"function tools with reasoning_effort"}},
      {ErrorKind::provider,
       "The server's chat template does not accept this conversation. Try --calls guided.",
       {},
       {"failed to parse tool call", "roles must alternate", "raise_exception", "jinja exception",
        "must be at the beginning"},
       {400, 500}},
      {.kind = ErrorKind::provider,
       .advice = "Start a new session.",
       .phrases = {"bound to a different conversation", "invalid `signature`", "encrypted content",
                   "invalid_encrypted_content"},
       .rejects_reasoning = true},
  };
  return kClasses;
}

/// Returns the object that has the error's message, type and code.
Json error_object(std::string_view body) {
  Json json = json_or_null(body);
  if (json.is_array() && !json.empty()) json = Json(json.front());
  if (json.contains("response")) json = Json(member(json["response"], "error"));
  return member(json, "error").is_object() ? json["error"] : json;
}

long numeric_code(const Json& error) {
  const Json& code = member(error, "code");
  const Json number = code.is_string() ? try_parse_json(code.get<std::string>()).value_or(0) : code;
  return number.is_number_integer() ? number.get<long>() : 0;
}

/// Joins the identifiers in an error's `type`, `code` and similar fields, at any depth.
std::string labels_in(const Json& error) {
  std::string labels;
  if (!error.is_structured()) return labels;
  for (const char* key : {"type", "code", "status", "reason", "quotaId"}) {
    const std::string label = ascii_lower(string_member(error, key));
    if (!label.empty() && !contains(label, " ") && !contains(label, "retry")) labels += label + " ";
  }
  for (const Json& child : error) labels += labels_in(child);
  return labels;
}

/// For an error inside a stream, returns the status that it would have had outside one.
long effective_status(long status, const Json& error, std::string_view labels) {
  if (status != 200) return status;
  const long code = numeric_code(error);
  if (code >= 400 && code < 600) return code;
  if (contains(labels, "overloaded")) return 503;
  return string_member(error, "type") == "invalid_request_error" ? 400 : 500;
}

/// Adds the labels that some services imply but do not send.
std::string with_implied_labels(std::string labels, long status, const std::string& text,
                                const Quirks& quirks) {
  if (quirks.quota_means_rate && !contains(text, "free ") && contains(text, "insufficient_quota")) {
    return "rate_limit";
  }
  // OpenAI has a code for each of its content policies, such as `bio_policy`.
  if (contains(labels, "_policy") && status <= 403) labels += "content_policy";
  return labels;
}

bool has_any_phrase(std::string_view text, std::string_view phrases) {
  return std::ranges::any_of(split(phrases, '|'),
                             [&](auto phrase) { return contains(text, phrase); });
}

/// Hosts word an overflow in many ways, but each says that the input is over a limit.
bool means_overflow(std::string_view text) {
  const auto says = [&](std::string_view phrases) { return has_any_phrase(text, phrases); };
  const bool is_of_input = says("prompt|input|context|conversation|messages|in request|total") ||
                           says("上下文|输入|提示词|文本");
  const bool is_of_output = says("max_|max tokens|maximum tokens|output|completion");
  const bool is_of_size = is_of_input ? says("token|context|too long|length|上下文|长")
                                      : says("tokens|token limit") && !is_of_output;
  const bool is_over =
      says("exceed|too long|too large|too many|over the|beyond|overflow|超|过长") ||
      says("longer than|less than|greater than|larger than|more than|<=|not fit") ||
      says("maximum| limit|reduce|shorten|context length|context size");
  const bool is_of_an_allowance =
      says("per min|per day|monthly|rate limit|throttl|quota|budget|额度");
  const bool is_of_one_field =
      says("tools[|tools.|input[|messages[|string too long|array too long");
  return is_of_size && is_over && !is_of_an_allowance && !is_of_one_field;
}

std::string_view advice_by_text(std::string_view message) {
  if (has_any_phrase(message, "tool|function"))
    return "If it names one of the tools, leave that out with --tools=-NAME.";
  if (has_any_phrase(message, "max_tokens|max_completion_tokens|max_output_tokens|maximum tokens"))
    return "Lower --max-output-tokens.";
  if (has_any_phrase(message, "model|模型") &&
      has_any_phrase(message,
                     "exist|not found|unknown model|valid model|no such|supported model|不存在"))
    return "Check the model's name in -m or LLM_MODEL_ID.";
  return "If it names a field that you set, change that. `extra_body` can remove any other. "
         "Otherwise try another --api.";
}

ErrorClass classify(const HttpResponse& response, const Json& error, const Quirks& quirks) {
  const std::string text = ascii_lower(response.body);
  const std::string labels = with_implied_labels(labels_in(error), response.status, text, quirks);
  const long status = effective_status(response.status, error, labels);
  const bool is_transient = status == 408 || status == 409 || status >= 500;
  const auto& rows = error_classes();
  const auto has = [](const std::vector<long>& list, long n) {
    return std::ranges::count(list, n) > 0;
  };
  const auto has_phrase = [](const ErrorClass& row, std::string_view in) {
    return std::ranges::any_of(row.phrases, [&](auto phrase) { return contains(in, phrase); });
  };
  const auto by_status =
      std::ranges::find_if(rows, [&](auto& row) { return has(row.statuses, status); });
  const auto by_label = std::ranges::find_if(rows, [&](auto& row) {
    return has(row.codes, numeric_code(error)) || has_phrase(row, labels);
  });
  if (by_label != rows.end()) return *std::min(by_label, by_status);

  const bool mentions_credit =
      contains(replace_all(text, "balancer", ""), "balance") || contains(text, "quota");
  if (status == 403 && error.is_object() && mentions_credit) return rows.front();
  // An unlisted 4xx status, or a stream's error with nothing but text, says no more than a 400.
  const bool is_like_400 = (by_status == rows.end() && !is_transient) ||
                           (response.status == 200 && labels.empty() && numeric_code(error) == 0);
  const auto by_text = std::ranges::find_if(rows, [&](auto& row) {
    return has(row.text_statuses, is_like_400 ? 400 : status) && has_phrase(row, text);
  });
  const std::string message = ascii_lower(service_message(response.body));
  const auto overflow = std::ranges::find(rows, ErrorKind::context, &ErrorClass::kind);
  if (const auto row = std::min(by_text, by_status); row != rows.end()) return *row;
  if (is_like_400 && means_overflow(message)) return *overflow;
  return {.kind = ErrorKind::provider,
          .advice = is_transient ? "Try again later." : advice_by_text(message),
          .is_transient = is_transient};
}

}  // namespace

std::string service_message(std::string_view body) {
  const Json error = error_object(body);
  std::string message = string_member(error, "message");
  if (message.empty()) message = string_member(error, "error");
  if (message.empty()) message = make_valid_utf8(trim(body));
  // OpenRouter's own message says only that the upstream service failed.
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
  // A failed response in the Responses API quotes the request, which must not affect the class.
  const Json error = error_object(response.body);
  if (error.is_object()) response.body = to_text(error);
  const ErrorClass found = classify(response, error, endpoint.quirks);
  std::string message =
      fmt::format("The model's service {}: {}\n{}",
                  response.status == 200 ? "failed during the reply"
                                         : fmt::format("answered {}", response.status),
                  service_message(response.body),
                  fmt::format(fmt::runtime(found.advice), endpoint.key_variable));
  const bool may_be_for_plan =
      numeric_code(error) == 1113;  // GLM says that a plan's key has no credit.
  if (may_be_for_plan)
    message.replace(
        message.rfind('\n') + 1, std::string::npos,
        "A coding plan works only at its own URL. Add credit only if you have no plan.");
  if ((found.kind == ErrorKind::auth || may_be_for_plan) && !endpoint.other_sites.empty())
    message += " If the key is for another site, name that with --base-url or LLM_BASE_URL:\n" +
               endpoint.other_sites;
  if (found.rejects_reasoning) throw ReasoningRejected(found.kind, message);
  // OpenRouter's 402 has a Retry-After if the credit is only reserved by other requests.
  const bool is_transient =
      found.is_transient || (effective_status(response.status, error, "") == 402 &&
                             response.headers.contains("retry-after"));
  const std::string verdict = response.header("x-should-retry");
  if (verdict == "true" || (is_transient && verdict != "false")) {
    throw TransientError(found.kind, message, retry_hint(response));
  }
  const long status = effective_status(response.status, error, "");
  const bool lacks_route = status == 404 || status == 405;
  const bool is_about_form = found.kind == ErrorKind::provider || found.kind == ErrorKind::config ||
                             found.kind == ErrorKind::context;
  if (is_about_form && (lacks_route || status == 400 || status == 422))
    throw RequestRefused(
        found.kind, message,
        ascii_lower(fmt::format("{} {} {} {}", string_member(error, "param"),
                                service_message(response.body), to_text(member(error, "details")),
                                string_member(member(error, "metadata"), "raw"))),
        lacks_route);
  throw Error(found.kind, message);
}

}  // namespace tenon
