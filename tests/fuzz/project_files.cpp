// git's index and settings, the stand-in for a `.env`, and `.mcp.json` with its tools' schemas.
#include "support.hpp"
#include "tenon/core/text.hpp"
#include "tenon/mcp/server_file.hpp"
#include "tenon/os/git_config.hpp"
#include "tenon/os/git_index.hpp"
#include "tenon/providers/wire/portable_schema.hpp"
#include "tenon/sandbox/shareable_settings.hpp"
#include "tenon/sandbox/stand_in.hpp"

namespace tenon::fuzz {

void project_files(std::string_view input) {
  const auto any_path = [](std::string_view) { return true; };
  require(parse_git_index(input, 20, any_path).size() <= input.size() / 62,
          "each entry of an index takes up bytes");

  const std::string settings = git_config_text(parse_git_config(input));
  require(git_config_text(parse_git_config(settings)) == settings, "settings read back the same");

  constexpr std::string_view kKey = "sk-Zq83hXw0Lm2Vb7Nc5Tt1";
  const std::string with_key = std::string(input) + "\nAPI_KEY=" + std::string(kKey) + "\n";
  if (!contains(input, kKey)) {
    require(!contains(dotenv_stand_in(with_key), kKey), "a stand-in has no key");
    require(!contains(shareable_settings(".npmrc", with_key), kKey), "nor has a copy of settings");
  }
  for (const std::string& value : secret_values_in(input))
    require(value.size() <= 3 * input.size(), "a secret value comes from the text");

  try {
    require(mcp::parse_server_file(input).servers.is_object(), "servers have names");
    portable_schema({.needs_property_types = true, .needs_openapi_schemas = true},
                    parse_json(input));
  } catch (const JsonError&) {  // It is not JSON, which the user is told.
  }
}

}  // namespace tenon::fuzz
