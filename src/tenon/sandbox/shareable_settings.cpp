#include "tenon/sandbox/shareable_settings.hpp"

#include "tenon/core/secret_text.hpp"
#include "tenon/core/text.hpp"
#include "tenon/sandbox/guarded_names.hpp"

namespace tenon {
namespace {

bool is_unreachable_setting(std::string_view line) {
  const std::string key =
      ascii_lower(trim(line.substr(0, trim(line).empty() ? 0 : line.find_first_of("=:"))));
  constexpr std::string_view kKeys =
      " proxy https-proxy httpproxy httpsproxy cache cache-dir cache_dir cache-folder store-dir "
      "gomodcache gocache gopath ";
  return (line.find_first_of("=:") != std::string_view::npos && contains(kKeys, " " + key + " ")) ||
         key.starts_with("systemprop.http");
}

/// Removes whole elements, because removing lines could leave a tag unclosed.
std::string shareable_xml(std::string text) {
  for (std::size_t at = text.find('<'); at != std::string::npos; at = text.find('<', at + 1)) {
    const std::string name = text.substr(at + 1, text.find_first_of("> \t\r\n", at) - at - 1);
    const std::string own_text = text.substr(at, text.find('<', at + 1) - at);
    if (name.starts_with("!--")) {
      text.erase(at + 4, text.find("-->", at + 4) - at - 4);
    } else if (!name.starts_with('/') && !name.ends_with('/') &&
               (contains(" servers proxies localRepository ", " " + name + " ") ||
                looks_secret(name, "") || has_token(own_text))) {
      const std::size_t end = text.find("</" + name + ">", at);
      text.replace(at, end == std::string::npos ? end : end + name.size() + 3 - at, " ");
    }
  }
  return text;
}

bool sets_secret(std::string_view line) {
  const std::string_view key = trim(line.substr(0, line.find('=')));
  return has_token(line) || (contains(line, "=") && !key.starts_with('@') && names_secret(key) &&
                             !contains(line, "${"));
}

/// In `registry = { url = "...", token = "..." }`, the mirror must stay.
std::string without_secret_fields(std::string_view line) {
  const std::size_t open = line.find('{');
  const std::size_t close = line.rfind('}');
  if (close == std::string_view::npos || open > close || !contains(line, "://") ||
      contains(line, "${"))
    return std::string(line);
  std::vector<std::string_view> fields = split(line.substr(open + 1, close - open - 1), ',');
  std::erase_if(fields, [](std::string_view field) { return !contains(field, "://"); });
  return std::string(line.substr(0, open + 1)) + join(fields, ",") +
         std::string(line.substr(close));
}

/// TOML's `"""`, if the line opens or closes such a string.
bool toggles_long_string(std::string_view line) {
  return contains(line, R"(""")") && line.find(R"(""")") == line.rfind(R"(""")");
}

}  // namespace

std::string shareable_settings(std::string_view name, std::string_view text) {
  const std::string plain = without_url_credentials(std::string(without_bom(text)));
  if (name.ends_with(".xml")) return shareable_xml(plain);
  std::string kept;
  bool is_in_secret = false;
  for (const std::string_view whole : split_lines(plain)) {
    const std::string line = without_secret_fields(whole);
    const bool is_secret = is_in_secret || sets_secret(line);
    if (is_secret && toggles_long_string(line)) is_in_secret = !is_in_secret;
    if (!is_secret && !is_unreachable_setting(line)) kept += line;
  }
  return without_secret_lines(kept);
}

}  // namespace tenon
