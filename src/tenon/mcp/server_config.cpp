#include "tenon/mcp/server_config.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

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

constexpr std::array kUrlKeys = {"url", "serverUrl", "httpUrl"};

std::string expand_entry_variables(const std::string& text, const Environment& environment,
                                   const std::filesystem::path& workspace) {
  const Environment of_editors = {{"workspaceFolder", workspace},
                                  {"workspaceRoot", workspace},
                                  {"workspaceFolderBasename", workspace.filename()},
                                  {"userHome", value_of(environment, "HOME")},
                                  {"pathSeparator", "/"},
                                  {"/", "/"}};
  return substitute_variables(text, [&](std::string_view name, bool has_default) {
    if (of_editors.contains(name)) return value_of(of_editors, name);
    if (name.starts_with("input:"))
      bad_entry(fmt::format("It has ${{{}}}, which only an editor can ask for. Use ${{env:NAME}}.",
                            name));
    if (name.starts_with("env:")) name.remove_prefix(4);
    std::string value = value_of(environment, name);
    if (value.empty() && name == "CLAUDE_PROJECT_DIR") value = workspace;
    if (value.empty() && !has_default)
      bad_entry(fmt::format("It needs the variable {}, which is not set.", name));
    return value;
  });
}

}  // namespace

bool is_server_entry(const Json& entry) {
  return entry.contains("command") ||
         std::ranges::any_of(kUrlKeys, [&](const char* key) { return entry.contains(key); });
}

bool is_disabled(const Json& entry) {
  return member(entry, "disabled") == true || member(entry, "enabled") == false;
}

ServerConfig read_server_config(const std::string& name, const Json& entry,
                                const Environment& environment,
                                const std::filesystem::path& workspace) {
  const auto expanded = [&](const Json& value) {
    const std::string text = value.is_string() ? value.get<std::string>() : to_text(value);
    return member(entry, "literal") == true ? text
                                            : expand_entry_variables(text, environment, workspace);
  };
  const auto typed_member = [&](const char* key, Json::value_t type) -> const Json& {
    const Json& value = member(entry, key);
    if (!value.is_null() && value.type() != type) {
      bad_entry(fmt::format("Its `{}` must be of type {}.", key, Json(type).type_name()));
    }
    return value;
  };
  ServerConfig config{name};
  config.uses_sse =
      ascii_lower(string_member(entry, "type") + string_member(entry, "transport")) == "sse";
  const Json& command = member(entry, "command");
  for (const Json& word :
       command.is_array() ? command : typed_member("command", Json::value_t::string))
    config.command.push_back(expanded(word));
  for (const char* key : kUrlKeys) {
    for (const Json& url : typed_member(key, Json::value_t::string)) config.url = expanded(url);
  }
  if (config.command.empty() == config.url.empty())
    bad_entry("It needs either a `command` or a `url`.");
  for (const Json& word : typed_member("args", Json::value_t::array))
    config.command.push_back(expanded(word));
  for (const auto& [key, value] :
       typed_member(entry.contains("environment") ? "environment" : "env", Json::value_t::object)
           .items())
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
