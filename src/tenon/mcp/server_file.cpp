#include "tenon/mcp/server_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tenon/core/text.hpp"
#include "tenon/mcp/server_config.hpp"

namespace tenon::mcp {
namespace {

/// Its line ends stay, so that an error still has the right line.
void blank_out_comment(std::string& text, std::size_t start) {
  const std::string_view closing = text[start + 1] == '*' ? "*/" : "\n";
  const std::size_t found = text.find(closing, start + 2);
  const std::size_t end = found == std::string::npos ? text.size() : found + closing.size();
  std::replace_if(
      &text[start], &text[end], [](char c) { return c != '\n'; }, ' ');
}

/// The JSON library of Debian 12 can't skip trailing commas.
std::string without_comments_and_trailing_commas(std::string text) {
  std::size_t comma = std::string::npos;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.compare(at, 2, "/*") == 0 || text.compare(at, 2, "//") == 0)
      blank_out_comment(text, at);
    if (contains(" \t\r\n", {&text[at], 1})) continue;
    if (comma != std::string::npos && (text[at] == '}' || text[at] == ']')) text[comma] = ' ';
    comma = text[at] == ',' ? at : std::string::npos;
    if (text[at] != '"') continue;
    for (++at; at < text.size() && text[at] != '"';) at += text[at] == '\\' ? 2U : 1U;
  }
  return text;
}

/// Null if there is no list.
Json listed_servers(const Json& file) {
  Json listed;
  for (const Json* holder : {&file, &member(file, "mcp")}) {
    for (const char* key : {"mcpServers", "servers", "mcp_servers", "context_servers"}) {
      const Json& list = member(*holder, key);
      if (list.is_null()) continue;
      if (!list.is_object()) throw JsonError(fmt::format("\"{}\" must be an object", key));
      if (listed.is_null()) listed = Json::object();
      listed.insert(list.begin(), list.end());  // The first of a name stays.
    }
  }
  if (!listed.is_null()) return listed;
  Json bare;
  const Json& holder =
      member(file, "mcp").is_object() && !is_server_entry(file["mcp"]) ? file["mcp"] : file;
  for (const auto& [name, entry] : holder.items()) {
    if (holder.is_object() && is_server_entry(entry)) bare[name] = entry;
  }
  return bare;
}

/// Claude Code counts in milliseconds, and Cline in seconds. Nobody means less than a second.
void convert_milliseconds(Json& entry) {
  constexpr double kPerSecond = 1000;
  for (const char* key : {"timeout", "startup_timeout"}) {
    if (!entry.contains(key)) continue;
    const Json value =
        entry[key].is_string() ? json_or_null(string_member(entry, key)) : entry[key];
    if (value.is_number()) entry[key] = value == 0 ? Json() : value;
    if (value.is_number() && value >= kPerSecond)
      entry[key] = std::min(86'400.0, std::ceil(value.get<double>() / kPerSecond));
  }
}

}  // namespace

ServerFile parse_server_file(std::string_view text) {
  const std::string json = without_comments_and_trailing_commas(std::string(text));
  if (is_blank(json)) return {Json::object(), "it is empty"};
  Json servers = listed_servers(parse_json(json));
  if (servers.is_null())
    return {Json::object(),
            R"(it has no "mcpServers" or "servers", and no entry with a "command" or a "url")"};
  for (Json& entry : servers) convert_milliseconds(entry);
  if (servers.empty()) return {servers, "its list is empty"};
  return {servers,
          std::all_of(servers.begin(), servers.end(), is_disabled) ? "all are disabled" : ""};
}

}  // namespace tenon::mcp
