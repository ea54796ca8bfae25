#include "tenon/mcp/server_config.hpp"

#include <fmt/format.h>

#include "tenon/core/error.hpp"
#include "tenon/core/text.hpp"

namespace tenon::mcp {
namespace {

[[noreturn]] void bad_entry(const std::string& message) { throw Error(ErrorKind::config, message); }

void read_seconds(const Json& entry, const char* key, std::chrono::seconds& seconds) {
  constexpr std::int64_t kDay = 86'400;
  const Json& value = member(entry, key);
  if (value.is_null()) return;
  if (!value.is_number() || value < 1 || value > kDay) {
    bad_entry(fmt::format("Its `{}` must be a number of seconds from 1 to {}.", key, kDay));
  }
  seconds = std::chrono::seconds(value.get<std::int64_t>());
}

}  // namespace

ServerConfig read_server_config(const std::string& name, const Json& entry,
                                const Environment& environment) {
  const auto expanded = [&](const Json& value) {
    return expand_variables(value.is_string() ? value.get<std::string>() : to_text(value),
                            environment, "It");
  };
  const auto typed_member = [&](const char* key, Json::value_t type) -> const Json& {
    const Json& value = member(entry, key);
    if (!value.is_null() && value.type() != type) {
      bad_entry(fmt::format("Its `{}` must be of type {}.", key, Json(type).type_name()));
    }
    return value;
  };
  if (ascii_lower(string_member(entry, "type")) == "sse") {
    bad_entry(
        "The old HTTP+SSE transport is not supported. Give the server's Streamable HTTP URL.");
  }
  ServerConfig config{name};
  for (const Json& program : typed_member("command", Json::value_t::string))
    config.command = {expanded(program)};
  for (const Json& url : typed_member("url", Json::value_t::string)) config.url = expanded(url);
  if (config.command.empty() == config.url.empty())
    bad_entry("It needs either a `command` or a `url`.");
  for (const Json& word : typed_member("args", Json::value_t::array))
    config.command.push_back(expanded(word));
  for (const auto& [key, value] : typed_member("env", Json::value_t::object).items())
    config.variables[key] = expanded(value);
  for (const auto& [key, value] : typed_member("headers", Json::value_t::object).items()) {
    config.headers.push_back(fmt::format("{}: {}", key, expanded(value)));
  }
  for (const Json& folder : typed_member("cwd", Json::value_t::string))
    config.folder = expanded(folder);
  read_seconds(entry, "startup_timeout", config.startup_timeout);
  read_seconds(entry, "timeout", config.call_timeout);
  return config;
}

}  // namespace tenon::mcp
