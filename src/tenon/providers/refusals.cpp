#include "tenon/providers/refusals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "tenon/core/text.hpp"
#include "tenon/providers/wire/request_parts.hpp"
#include "tenon/providers/wire/wire.hpp"

namespace tenon {
namespace {

/// Without one of these, the request would mean something else.
constexpr std::string_view kNeededFields =
    " model stream messages input system instructions tools response_format text max_tokens "
    "max_completion_tokens max_output_tokens output_config ";

struct OptionalField {
  std::string pointer;
  std::string_view other_names = {};  ///< What errors call it, with `|` between them.
};

/// The smaller parts come first, so that as little as possible is left out.
std::vector<OptionalField> optional_fields(const Json& body) {
  std::vector<OptionalField> fields = {
      {"/reasoning/summary", "summaries"},
      {"/thinking/block_binding",
       "prefix_mismatch_behavior|anthropic-beta|beta flag|thinking-binding"},
      {"/thinking/display"},
      {"/thinking/keep"},
      {"/thinking/clear_thinking"},
      {"/reasoning/effort", "reasoning_effort"},
      {"/output_config/effort", "output_config|reasoning_effort"},
      {"/stream_options", "include_usage"},
      {"/include", "reasoning.encrypted_content"},
      {"/thinking", "adaptive|思考"},
      {"/reasoning_effort", "effort|think|thinking|思考"},
      {"/thinking", "reasoning_effort"},  // A gateway has translated it.
  };
  for (const auto& field : body.items()) {
    if (!contains(kNeededFields, " " + field.key() + " ") && is_valid_tool_name(field.key()))
      fields.push_back({"/" + field.key()});
  }
  return fields;
}

/// As a whole word, except in Chinese, which has no spaces. `names` has `|` between them.
bool error_names(std::string_view text, std::string_view names) {
  return std::ranges::any_of(split(names, '|'), [&](std::string_view name) {
    return is_ascii(name) ? has_word(text, name) : contains(text, name);
  });
}

NoticeEvent adapted(std::string_view what, std::string_view change) {
  return {NoticeEvent::Kind::retry,
          fmt::format("The service refused {}. Trying again {}.", what, change)};
}

class RefusalReader {
 public:
  RefusalReader(Endpoint& endpoint, const Request& request, const RequestRefused& refusal)
      : endpoint_(endpoint), request_(request), refusal_(refusal), text_(refusal.detail()) {
    Envelope envelope = wire_format(endpoint.api).envelope(endpoint, request);
    complete_envelope(endpoint, envelope);
    body_ = std::move(envelope.body);
  }

  std::optional<NoticeEvent> change_format() {
    if (endpoint_.other_api.empty()) return std::nullopt;
    const std::string old = std::exchange(endpoint_.api, std::exchange(endpoint_.other_api, {}));
    return adapted("the format " + old, "with " + endpoint_.api);
  }

  std::optional<NoticeEvent> take_suggested_format() {
    const bool is_suggested = endpoint_.other_api == "responses" && error_names(text_, "responses");
    return is_suggested ? change_format() : std::nullopt;
  }

  std::optional<NoticeEvent> leave_refused_format() {
    return error_names(text_, "responses|completions|chat model") ? change_format() : std::nullopt;
  }

  std::optional<NoticeEvent> rename_output_limit() {
    std::string& field = endpoint_.quirks.output_limit_field;
    const std::string other = field == "max_tokens" ? "max_completion_tokens" : "max_tokens";
    const bool is_unknown = error_names(text_, field) &&
                            error_names(text_,
                                        "unsupported|unknown|unrecognized|deprecated|instead|not "
                                        "supported|not permitted|extra_forbidden");
    if (endpoint_.api != "chat" || !body_.contains(field) || !is_unknown || is_users(field) ||
        !endpoint_.omitted.insert(field).second)
      return std::nullopt;
    const std::string old = std::exchange(field, other);
    return adapted(old, "with " + field);
  }

  /// Only a limit that tenon chose. It takes the largest smaller number that the error gives.
  std::optional<NoticeEvent> lower_output_limit() {
    constexpr std::int64_t kSafeLimit = 4096;
    constexpr std::int64_t kUsualLimit = 8192;
    const std::int64_t limit = output_limit_for(endpoint_, request_).value_or(0);
    const bool is_named =
        error_names(text_, "max_tokens|max_completion_tokens|max_output_tokens|max_new_tokens") ||
        error_names(text_, "max tokens|maximum tokens|maxoutputtokens|output tokens") ||
        contains(text_, std::to_string(limit));
    if (request_.max_output_tokens || limit <= kSafeLimit || is_users("max_tokens") || !is_named)
      return std::nullopt;
    std::int64_t lower = limit > kUsualLimit ? kUsualLimit : kSafeLimit;
    const bool is_overflow =
        refusal_.kind() == ErrorKind::context;  // Its numbers are of the input.
    if (is_overflow && limit <= kUsualLimit) return std::nullopt;
    if (const std::int64_t named = largest_number_below(limit);
        !is_overflow && named >= kSafeLimit / 4)
      lower = named;
    endpoint_.output_limit = lower;
    return adapted(fmt::format("an output limit of {} tokens", limit),
                   fmt::format("with {}", lower));
  }

  std::optional<NoticeEvent> omit_from_messages() {
    const bool wants_strings =
        endpoint_.api == "chat" && error_names(text_, "content") && error_names(text_, "string");
    if ((error_names(text_, "cache_control|ephemeral") || wants_strings) &&
        uses_cache_marks(endpoint_) && !is_users("cache_control")) {
      endpoint_.omitted.insert("/cache_control");
      return adapted("the cache marks", "without them");
    }
    if (endpoint_.api != "chat" || endpoint_.quirks.reasoning_field == "reasoning_content" ||
        !error_names(text_, "reasoning_content|reasoning_details"))
      return std::nullopt;
    const bool is_missing = error_names(text_, "missing|passed back|required");
    if (!is_missing && endpoint_.quirks.reasoning_field == "") return std::nullopt;
    endpoint_.quirks.reasoning_field = is_missing ? "reasoning_content" : "";
    return adapted("the earlier replies",
                   is_missing ? "with their reasoning" : "without their reasoning");
  }

  std::optional<NoticeEvent> omit_field() {
    for (const auto& [pointer, other_names] : optional_fields(body_)) {
      const std::string top(split(pointer, '/')[1]);
      const std::string name = pointer.substr(pointer.rfind('/') + 1);
      if (!body_.contains(Json::json_pointer(pointer)) || is_users(top) ||
          !(error_names(text_, name) || error_names(text_, other_names) ||
            (name.ends_with("effort") && quotes_effort())))
        continue;
      endpoint_.omitted.insert(pointer);
      const std::string field = "the field " + replace_all(pointer.substr(1), "/", ".");
      if (endpoint_.effort.empty() ||
          !error_names(name, "effort|reasoning_effort|reasoning|thinking|enable_thinking"))
        return adapted(field, "without it");
      return warning(
          fmt::format("The service refused {}, so your reasoning effort \"{}\" may have no effect. "
                      "Trying again without it.",
                      field, endpoint_.effort));
    }
    return std::nullopt;
  }

 private:
  bool quotes_effort() const {
    return !endpoint_.effort.empty() && contains(text_, "'" + endpoint_.effort + "'");
  }

  bool is_users(const std::string& field) const {
    return std::ranges::any_of(endpoint_.extra_bodies,
                               [&](const Json& patch) { return patch.contains(field); });
  }

  /// Not one in a name or a date, such as claude-3-20240307.
  std::int64_t largest_number_below(std::int64_t limit) const {
    std::int64_t largest = 0;
    std::string words(text_);
    std::ranges::replace_if(
        words,
        [](char c) {
          return contains("[],:.=<>`'\"", {&c, 1});
        },
        ' ');
    for (const std::string_view word : split(words, ' ')) {
      std::int64_t number = 0;
      if (std::from_chars(word.begin(), word.end(), number).ptr == word.end() && number < limit)
        largest = std::max(largest, number);
    }
    return largest;
  }

  Endpoint& endpoint_;
  const Request& request_;
  const RequestRefused& refusal_;
  std::string_view text_;
  Json body_;
};

}  // namespace

std::optional<NoticeEvent> adapt_to_refusal(Endpoint& endpoint, const Request& request,
                                            const RequestRefused& refusal) {
  RefusalReader reader(endpoint, request, refusal);
  if (refusal.kind() == ErrorKind::context) return reader.lower_output_limit();
  if (refusal.lacks_route()) return reader.change_format();
  for (const auto change :
       {&RefusalReader::take_suggested_format, &RefusalReader::rename_output_limit,
        &RefusalReader::lower_output_limit, &RefusalReader::omit_from_messages,
        &RefusalReader::omit_field, &RefusalReader::leave_refused_format}) {
    if (std::optional<NoticeEvent> notice = (reader.*change)()) return notice;
  }
  return std::nullopt;
}

}  // namespace tenon
