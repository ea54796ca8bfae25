#pragma once

#include <string_view>

namespace tenon {

enum class SourceKind { built_in, user_file, mcp_server, other };

/// `Tool::source` is public text. Only this function knows its forms.
constexpr SourceKind kind_of_source(std::string_view source) {
  if (source == "built-in") return SourceKind::built_in;
  if (source.starts_with('/')) return SourceKind::user_file;
  return source.starts_with("mcp:") ? SourceKind::mcp_server : SourceKind::other;
}

}  // namespace tenon
