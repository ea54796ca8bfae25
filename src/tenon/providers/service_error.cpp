#include "tenon/providers/service_error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "tenon/core/json.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

struct ErrorClass {
  ErrorKind kind;
  std::vector<long> statuses;
  std::vector<std::string_view> phrases;  ///< Any of them in the body, in lower case.
  std::string_view advice;
};

/// The first row that matches wins.
const std::vector<ErrorClass>& error_classes() {
  static const std::vector<ErrorClass> kClasses = {
      {ErrorKind::context,
       {413},
       {"context_length_exceeded", "maximum context length", "exceeds the context",
        "prompt is too long", "prompt too long", "range of input length", "exceed_context_size",
        "exceeded model token limit", "input token length too long", "prompt exceeds max length",
        "input token count", "maximum allowed input length", "too large for model with",
        "than the context length", "context size has been exceeded"},
       "This does not fit the model's window, even when compacted. Shorten the prompt, or use a "
       "model with a larger window."},
      {ErrorKind::quota,
       {402},
       {"insufficient_quota", "credit balance", "arrearage"},
       "Add credit to the account, or use another provider."},
      {ErrorKind::auth,
       {401, 403},
       {"authentication_error", "invalid_api_key"},
       "Check the key in LLM_API_KEY, or in the provider's own variable."},
      {ErrorKind::rate_limit, {429}, {"rate_limit"}, "Wait a little, and try again."},
      {ErrorKind::config,
       {301, 302, 307, 308, 404, 405},
       {"model_not_found"},
       "Check --base-url, --api and --model."},
      {ErrorKind::config, {}, {"does not support tools"}, "Try --calls guided."},
  };
  return kClasses;
}

}  // namespace

std::string service_message(std::string_view body) {
  Json json = try_parse_json(body).value_or(Json());
  if (json.is_array() && !json.empty()) json = Json(json.front());
  std::string message = string_member(member(json, "error"), "message");
  if (message.empty()) message = string_member(json, "error");
  if (message.empty()) message = string_member(json, "message");
  if (message.empty()) message = make_valid_utf8(trim(body));
  return abbreviate(message, 1000);
}

Error service_error(long status, std::string_view body) {
  const std::string what = fmt::format(
      "The model's service {}: {}",
      status == 200 ? "failed midway" : fmt::format("answered {}", status), service_message(body));
  const std::string lower = ascii_lower(body);
  for (const ErrorClass& row : error_classes()) {
    if (std::ranges::count(row.statuses, status) > 0 ||
        std::ranges::any_of(row.phrases, [&](auto phrase) { return contains(lower, phrase); })) {
      return {row.kind, fmt::format("{}\n{}", what, row.advice)};
    }
  }
  return {ErrorKind::provider, what + "\nTry again, or check the model's name and the service."};
}

}  // namespace tenon
