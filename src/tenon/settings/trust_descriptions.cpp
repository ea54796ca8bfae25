#include "tenon/settings/trust_descriptions.hpp"

#include <fmt/format.h>

#include "tenon/core/secret_text.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/encoding.hpp"

namespace tenon {

/// Keys are left out, and so are values that may have had a secret expanded into them.
std::string describe_variables(const Environment& variables, std::string_view file_text) {
  std::string text;
  for (const auto& [name, value] : variables) {
    const bool hidden = looks_secret(name, "");
    const std::string shown = contains(file_text, value) ? value : "(built from other variables)";
    text += fmt::format("  {}={}\n", name, hidden ? "(a key)" : shown);
  }
  return text;
}

std::string describe_files(const TrustSubject& folder) {
  std::string text;
  for (const auto& [name, content] : folder.files) {
    text += fmt::format("  {}\n", name);
    if (name != "config.toml" && name != "hooks.json") continue;
    const std::string config = decode_marked(content);
    for (const std::string_view line : split_lines(config))
      text += fmt::format("    {}\n", trim(line));
  }
  return text;
}

std::string describe_servers(Json servers) {
  std::string text;
  for (const auto& [name, entry] : servers.items()) {
    for (const char* part : {"env", "environment", "headers"}) {
      if (!member(entry, part).is_object()) continue;
      for (const auto& [key, value] : entry[part].items()) {
        const bool is_key = looks_secret(key, "") || ascii_lower(key) == "authorization";
        if (is_key && !contains(to_text(value), "${")) value = "(a key)";
      }
    }
    text += fmt::format("  The MCP server {}, which is not confined: {}\n", name, to_text(entry));
  }
  return text;
}

}  // namespace tenon
