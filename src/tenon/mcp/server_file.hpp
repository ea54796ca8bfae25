// The list of servers in `.mcp.json`, as any of the common programs writes it. Pure.
#pragma once

#include "tenon/core/json.hpp"

namespace tenon::mcp {

struct ServerFile {
  Json servers = Json::object();  ///< By name. Their timeouts are in seconds.
  std::string why_empty = {};
};

/// Allows comments and trailing commas. Throws JsonError.
ServerFile parse_server_file(std::string_view text);

}  // namespace tenon::mcp
