// What the client and the server of the Model Context Protocol share. Pure.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "tenon/os/json_rpc.hpp"

namespace tenon::mcp {

/// In this revision there is no session, and each request names the revision.
inline constexpr std::string_view kStatelessRevision = "2026-07-28";
/// These revisions start a session with `initialize`. The newest is first.
inline constexpr std::array<std::string_view, 4> kSessionRevisions = {"2025-11-25", "2025-06-18",
                                                                      "2025-03-26", "2024-11-05"};
inline constexpr const char* kRevisionKey = "io.modelcontextprotocol/protocolVersion";

inline constexpr int kUnsupportedRevision = -32022;

inline bool is_session_revision(std::string_view revision) {
  return std::ranges::count(kSessionRevisions, revision) > 0;
}

inline Json own_identity() { return {{"name", "tenon"}, {"version", TENON_VERSION}}; }

/// Returns the client's response to a request from its server. Only `ping` is supported.
inline Json response_to_server(const Json& request) {
  const Json& id = member(request, "id");
  return string_member(request, "method") == "ping" ? json_rpc::success(id, Json::object())
                                                    : json_rpc::method_not_found(id);
}

}  // namespace tenon::mcp
