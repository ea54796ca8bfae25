// Where a model is served, and how that service differs from the others. Plain values.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tenon/core/json.hpp"

namespace tenon {

/// A CPU processes a prompt at about 20 tokens a second, and sends nothing until it has finished.
inline constexpr std::chrono::seconds kMaxLocalSilence{3600};

/// A change to the requests that meet its conditions.
struct RequestRule {
  enum class When { always, with_tools, effort_is_none, effort_is_set };

  std::string api;
  std::string models;  ///< Like `except`, patterns for `names_model`. Empty means every model.
  When when;
  std::string patch;  ///< A JSON merge patch for the body, in which null removes a field.
  std::string except = {};
  std::string header = {};
  std::string header_is_for = {};  ///< A JSON pointer. Without that field, the header is not sent.
};

/// Where a server reports its model's context window.
struct WindowSource {
  std::string path = {};  ///< Relative to the server's root. Empty if it is not reported.
  std::string field = {};
};

struct Quirks {
  // What Chat Completions requests must look like.
  std::string output_limit_field = "max_tokens";
  std::string effort_field = "/reasoning_effort";  ///< A JSON pointer.
  /// If unset, reasoning is sent back in the field that it came in. If "", it is not sent back.
  /// Otherwise every assistant message must have this field, even if it is empty.
  std::optional<std::string> reasoning_field = {};
  std::string placeholder_signature = {};    ///< For calls that the service did not sign itself.
  std::string marks_cache_for = "*claude*";  ///< The models that cache only what is marked.
  bool omits_empty_content = false;
  bool needs_short_ids = false;            ///< Exactly nine letters or digits.
  bool needs_reply_after_results = false;  ///< A user message can't follow a tool result.

  // In any format.
  bool needs_output_limit = false;  ///< Its default is too low to write a large file.
  std::string key_header = {};      ///< It gets the key too, besides Authorization.
  bool has_tool_choice = true;
  bool needs_property_types = false;
  bool needs_openapi_schemas = false;
  std::optional<double> temperature = {};
  std::string session_field = {};  ///< The session's id goes here, to keep its prompt cached.
  std::string session_header = {};
  std::vector<RequestRule> rules = {};

  // How the service responds.
  bool cuts_repetition = false;   ///< Ends a reply that repeats itself, with no finish reason.
  bool hides_bad_calls = false;   ///< Its parser swallows a call that is malformed or cut off.
  bool quota_means_rate = false;  ///< Its 429 `insufficient_quota` clears within a minute.
  bool drops_overflow = false;    ///< Ollama silently truncates a prompt that is too long.
  WindowSource window_source = {};
  std::chrono::seconds max_silence{600};  ///< A busy service may delay a reply for minutes.
};

struct Endpoint {
  std::string base_url;  ///< Has no trailing slash.
  std::string model;
  std::string key = {};
  std::string api = "chat";  ///< The name of a wire format.
  Quirks quirks = {};
  std::string effort = {};                ///< How hard the model reasons; "" for its default.
  std::vector<std::string> headers = {};  ///< "Name: value". The last one of each name wins.
  std::vector<Json> extra_bodies = {};    ///< Merge patches, applied last and in order.
  std::string session = {};
  std::string key_variable = "LLM_API_KEY";  ///< Where the key came from, for messages.
  bool takes_only_bearer = false;      ///< The key is a token, which is not sent as `x-api-key`.
  std::int64_t output_limit = 32'000;  ///< For where one is needed, and the caller gives none.
  std::string other_api = {};          ///< If `api` is a guess: the one to try if that fails.
  std::string other_sites = {};        ///< For messages: where else the key may be valid.
  std::set<std::string> omitted = {};  ///< What the service has refused: JSON pointers, or names.
  std::string unix_socket = {};        ///< As in HttpRequest.
};

}  // namespace tenon
