// Where a model is served, and how that service differs from the others. Plain values.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tenon/core/json.hpp"

namespace tenon {

/// A CPU reads a full window at some 20 tokens a second, and is silent until it has.
inline constexpr std::chrono::seconds kMaxLocalSilence{3600};

/// A change to the requests that meet its conditions.
struct RequestRule {
  enum class When { always, with_tools, effort_is_none, effort_is_set };

  std::string api;
  std::vector<std::string> models;  ///< Starts of ids; none for every model.
  When when;
  std::string patch;  ///< A JSON merge patch for the body, in which null removes a field.
  std::string header = {};
};

/// Where a server says how large a window it gave its model.
struct WindowSource {
  std::string path = {};  ///< From the server's root; "" if it does not say.
  std::string field = {};
};

struct Quirks {
  // What Chat Completions requests must look like.
  std::string output_limit_field = "max_tokens";
  std::string effort_field = "/reasoning_effort";  ///< A JSON pointer.
  /// Unset: reasoning goes back in the field that it came in. "": it is refused. Else every
  /// assistant message must have this field, even if empty.
  std::optional<std::string> reasoning_field = {};
  std::string stand_in_signature = {};  ///< For calls that the service did not sign itself.
  bool omits_empty_content = false;
  bool needs_short_ids = false;            ///< Exactly nine letters or digits.
  bool needs_reply_after_results = false;  ///< The user can't speak straight after a tool.

  // In any format.
  std::int64_t required_output_limit = 8192;  ///< For Messages, which must be given one.
  std::string messages_path = {};             ///< Under the preset's URL, where Messages is served.
  bool has_tool_choice = true;
  bool needs_property_types = false;
  std::optional<double> temperature = {};
  std::string session_field = {};  ///< The session's id goes here, to keep its prompt cached.
  std::string session_header = {};
  std::vector<RequestRule> rules = {};

  // How it answers.
  bool cuts_repetition = false;   ///< Ends a reply that repeats itself, with no finish reason.
  bool quota_means_rate = false;  ///< Its 429 `insufficient_quota` passes within a minute.
  bool drops_overflow = false;    ///< It is Ollama, which shortens a long prompt without a word.
  WindowSource window_source = {};
  std::chrono::seconds max_silence{600};  ///< A busy service may hold a reply back for minutes.
};

struct Endpoint {
  std::string base_url;  ///< With no slash at its end.
  std::string model;
  std::string key = {};
  std::string api = "chat";  ///< The name of a wire format.
  Quirks quirks = {};
  std::string effort = {};                ///< How hard the model reasons; "" for its default.
  std::vector<std::string> headers = {};  ///< "Name: value". The last of each name counts.
  std::vector<Json> extra_bodies = {};    ///< Merge patches, applied last and in order.
  std::string session = {};
  std::string key_variable = "LLM_API_KEY";  ///< Where the key came from, for messages.
};

}  // namespace tenon
