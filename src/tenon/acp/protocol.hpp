// Errors and small values of the Agent Client Protocol, version 1. Pure.
#pragma once

#include <stdexcept>
#include <string>

#include "tenon/core/json.hpp"
#include "tenon/os/json_rpc.hpp"

namespace tenon::acp {

inline constexpr int kProtocolVersion = 1;

inline constexpr int kInternalError = -32603;
inline constexpr int kRequestCancelled = -32800;
inline constexpr int kAuthenticationRequired = -32000;
inline constexpr int kNotFound = -32002;

/// Becomes the error response to a request.
class RequestError : public std::runtime_error {
 public:
  RequestError(int code, const std::string& message) : std::runtime_error(message), code_(code) {}
  int code() const { return code_; }

 private:
  int code_;
};

inline RequestError invalid_parameters(const std::string& message) {
  return {json_rpc::kInvalidParameters, message};
}

/// Throws RequestError if the member is missing, or is not a string.
std::string required_string(const Json& object, std::string_view key);

Json text_block(std::string_view text);

/// Editors render Markdown, so text from a file or a program goes in a block that it can't end.
std::string fenced(std::string_view text, std::string_view language = "");

/// The same for one of tenon's messages, which may quote a path or a command.
std::string escaped(std::string_view text);

/// One line.
std::string as_title(std::string_view text, std::size_t max_bytes = 200);

}  // namespace tenon::acp
