// What the client and the server of the Model Context Protocol share. Pure.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <string_view>

#include "tenon/core/json.hpp"

namespace tenon::mcp {

/// Each request stands alone, and names its revision.
inline constexpr std::string_view kStatelessRevision = "2026-07-28";
/// These start with `initialize`. The newest first.
inline constexpr std::array<std::string_view, 4> kSessionRevisions = {"2025-11-25", "2025-06-18",
                                                                      "2025-03-26", "2024-11-05"};
inline constexpr const char* kRevisionKey = "io.modelcontextprotocol/protocolVersion";

inline constexpr int kParseError = -32700;
inline constexpr int kInvalidRequest = -32600;
inline constexpr int kNoSuchMethod = -32601;
inline constexpr int kInvalidParameters = -32602;
inline constexpr int kUnsupportedRevision = -32022;

inline constexpr std::size_t kMaxMessageBytes = 64'000'000;

inline bool is_session_revision(std::string_view revision) {
  return std::ranges::count(kSessionRevisions, revision) > 0;
}

Json own_identity();
Json notification(std::string_view method, Json parameters = Json::object());
Json success(const Json& id, Json result);
Json failure(const Json& id, int code, std::string_view message, const Json& data = {});

/// A client's response to a request from its server. It offers nothing but `ping`.
Json response_to_server(const Json& request);

/// Splits a stream into lines. Not thread-safe.
class LineSplitter {
 public:
  /// Passes on each line that `bytes` completes. False if one is longer than kMaxMessageBytes; the
  /// rest of that line is then skipped.
  bool feed(std::string_view bytes, const std::function<void(std::string_view)>& on_line);

 private:
  std::string line_;
  bool is_skipping_ = false;
};

}  // namespace tenon::mcp
