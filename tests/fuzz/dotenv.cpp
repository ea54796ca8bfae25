#include "tenon/settings/dotenv.hpp"

#include "support.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/encoding.hpp"
#include "tenon/settings/setting_table.hpp"

namespace tenon::fuzz {
namespace {

std::optional<Environment> variables_in(const std::string& text) {
  try {
    return parse_dotenv(text, ".env", {{"HOME", "/home/user"}}, {"MORE"});
  } catch (const Error& error) {
    require(std::string_view(error.what()).starts_with(".env:"), "an error names the file");
    return std::nullopt;
  }
}

void check_round_trip(std::string value) {
  std::erase_if(value, [](char c) { return c == '\r' || c == '\n' || c == '{'; });
  value += '.';
  const std::string escaped = replace_all(replace_all(value, "\\", "\\\\"), "\"", "\\\"");
  require(variables_in("MORE=\"" + escaped + "\"") == Environment{{"MORE", value}},
          "a quoted value is read back");
}

}  // namespace

void dotenv(std::string_view input) {
  const std::string text = decode_marked(input);
  check_round_trip(text.substr(0, 1000));
  std::optional<Environment> variables = variables_in(text);
  if (!variables) return;
  for (const auto& [name, value] : *variables) {
    require(name == "MORE" || is_own_variable(name), "other programs' variables are left out");
    require(!value.empty(), "an empty value counts as unset");
  }
  (*variables)["MORE"] = "last";
  require(variables_in(text + "\nMORE=last") == variables, "one more line changes only its name");
}

}  // namespace tenon::fuzz
