// Where a model is served, and how that service differs from the others. Plain values.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace tenon {

/// A CPU reads a full window at some 20 tokens a second, and is silent until it has.
inline constexpr std::chrono::seconds kMaxLocalSilence{3600};

struct Quirks {
  std::string output_limit_field = "max_tokens";  ///< In Chat Completions.
  std::int64_t required_output_limit = 8192;      ///< For Messages, which must be given one.
  bool has_tool_choice = true;
  bool cuts_repetition = false;  ///< Ends a reply that repeats itself, with no finish reason.
  std::optional<double> temperature = {};
  std::chrono::seconds max_silence{600};  ///< A busy service may hold a reply back for minutes.
};

struct Endpoint {
  std::string base_url;  ///< With no slash at its end.
  std::string model;
  std::string key = {};
  std::string api = "chat";  ///< The name of a wire format.
  Quirks quirks = {};
};

}  // namespace tenon
