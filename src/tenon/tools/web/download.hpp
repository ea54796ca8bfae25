#pragma once

#include "tenon/core/tool.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon {

struct Download {
  static constexpr std::size_t kMaxBytes = 20'000'000;  ///< After decompression.
  static constexpr int kMaxRedirects = 10;
  static constexpr std::chrono::seconds kMaxTime{60};  ///< For each request.

  std::string url;  ///< After the redirects.
  std::string content_type = {};
  std::string body = {};
  long status = 0;
};

/// In the form that is requested, with no fragment. Throws ToolError.
std::string checked_url(std::string_view given);

/// The need of the URL's host, or of its port if that is on this machine's loopback.
Effect fetch_effect(const std::string& url);

/// The call must have the URL's effect. Each other host or private address that it is led to goes
/// through `Context::authorise`. Sends no cookies or credentials. Throws ToolError or Interrupted.
Download download(ToolEnvironment& env, std::string url, const Context& context);

}  // namespace tenon
