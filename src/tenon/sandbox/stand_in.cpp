#include "tenon/sandbox/stand_in.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/need.hpp"
#include "tenon/core/secret_text.hpp"
#include "tenon/core/text.hpp"
#include "tenon/sandbox/guarded_names.hpp"

namespace tenon {
namespace {

constexpr std::string_view kCommonValues =
    " true false yes no on off none null auto enabled disabled development dev production prod "
    "test "
    "testing staging local debug info warn warning error trace fatal critical verbose json text "
    "utf-8 utf8 utf8mb4 utc en en_us zh zh_cn zh-cn en-us http https localhost 127.0.0.1 0.0.0.0 "
    "::1 "
    "postgres postgresql pgsql mysql sqlite redis file memory sync smtp stack database * ";

constexpr std::string_view kKeyCharacters =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-";

/// `KEY=value` in a `.env` file. The views point into its text.
struct Assignment {
  std::string_view start;  ///< Up to the value, with its opening quote.
  std::string_view key;
  std::string_view value;
  std::string_view quote;
};

/// Removes the assignment from `rest`, up to its line end. A quoted value may span lines.
std::optional<Assignment> take_assignment(std::string_view& rest) {
  const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
  const std::size_t equals = line.find('=');
  std::string_view key = trim(line.substr(0, equals));
  if (key.starts_with("export ") || key.starts_with("export\t"))
    key = trim(key.substr(key.find_first_of(" \t")));
  // The last line of a key in base64 looks like an assignment.
  const bool is_padding = looks_generated(key) && trim(line).ends_with('=');
  if (equals == std::string_view::npos || key.empty() || is_padding ||
      key.find_first_not_of(kKeyCharacters) != std::string_view::npos) {
    rest.remove_prefix(line.size());
    return std::nullopt;
  }
  const std::size_t start = std::min(line.find_first_not_of(" \t", equals + 1), line.size());
  const std::string_view quote = line.substr(start, 1);
  Assignment found{line.substr(0, start), key, line.substr(start), ""};
  std::size_t end = line.size();
  if (!quote.empty() && contains("\"'`", quote)) {
    for (end = start + 1; end < rest.size() && rest[end] != quote[0];)
      end += rest[end] == '\\' && quote == "\"" ? 2U : 1U;
    end = std::min(end, rest.size());
    found = {line.substr(0, start + 1), key, rest.substr(start + 1, end - start - 1), quote};
  } else {
    const std::string_view value = line.substr(equals + 1);
    found.value = trim(value.substr(0, std::min(value.find(" #"), value.find("\t#"))));
  }
  rest.remove_prefix(std::min(rest.find_first_of("\r\n", end), rest.size()));
  return found;
}

/// Removes a line end from `rest`, and returns it.
std::string_view take_line_end(std::string_view& rest) {
  const std::string_view end = rest.substr(0, rest.starts_with("\r\n") ? 2 : 1);
  rest.remove_prefix(end.size());
  return end;
}

bool is_common_value(std::string_view value) {
  return !contains(value, " ") && contains(kCommonValues, " " + ascii_lower(value) + " ");
}

/// Such as 5432, 0.5, 30s or 512MB.
bool is_small_number(std::string_view value) {
  constexpr std::size_t kMaxDigits = 7;
  const std::size_t digits = std::min(value.find_first_not_of("0123456789.-"), value.size());
  return digits > 0 && digits <= kMaxDigits &&
         contains("  s ms m h d k kb mb gb ", " " + ascii_lower(value.substr(digits)) + " ");
}

bool is_variable_reference(std::string_view value) {
  return value.starts_with("${") && value.ends_with('}') &&
         value.substr(2, value.size() - 3).find_first_not_of(kKeyCharacters) ==
             std::string_view::npos;
}

bool is_local_address(std::string_view text) {
  const std::optional<Authority> address = Authority::parse(text);
  return address && contains(" localhost 127.0.0.1 0.0.0.0 ::1 ", " " + address->host + " ");
}

bool is_harmless_item(std::string_view value) {
  const bool is_round_number =
      value.find_first_not_of("0123456789") == std::string_view::npos && is_ordinary_word(value);
  const bool is_own_path = (value.starts_with("./") || value.starts_with("file:./")) &&
                           !has_token(value) &&
                           value.find_first_of("?@ ") == std::string_view::npos;
  return is_common_value(value) || is_small_number(value) || is_local_address(value) ||
         is_round_number || is_own_path;
}

/// A program can still parse it, and reaches a local server that needs no password.
std::string url_stand_in(std::string_view url) {
  const std::string_view scheme = url.substr(0, url.find("://") + 3);
  url.remove_prefix(scheme.size());
  const std::size_t at = url.rfind('@');
  const std::string_view user = url.substr(0, std::min(url.find(':'), at));
  if (at != std::string_view::npos) url.remove_prefix(at + 1);
  const std::string_view host = url.substr(0, url.find_first_of("/?#"));
  if (!host.empty() && !is_local_address(host))
    return fmt::format("{}{}.invalid", scheme, kStandInMark);
  const std::string_view path = url.substr(host.size(), url.find_first_of("?#") - host.size());
  const bool is_plain_path = std::ranges::none_of(split(path, '/'), looks_generated) &&
                             path.find_first_of(" \t\r\n") == std::string_view::npos;
  const std::string login =
      at == std::string_view::npos
          ? ""
          : fmt::format("{}:{}@", is_ordinary_word(user) ? user : kStandInMark, kStandInMark);
  return fmt::format("{}{}{}{}", scheme, login, host, is_plain_path ? path : "");
}

std::string value_stand_in(std::string_view key, std::string_view value) {
  if (value.empty() || is_variable_reference(value)) return std::string(value);
  const std::size_t scheme = value.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+:");
  if (scheme < 32 && scheme > 1 && value.substr(scheme - 1).starts_with("://"))
    return url_stand_in(value);
  const std::string lower = ascii_lower(key);
  const bool is_switch = contains(" true false 0 1 ", " " + ascii_lower(value) + " ");
  const bool is_secret = names_secret(key) || lower.ends_with("pin") || lower.ends_with("code");
  const bool is_zone = (lower == "tz" || lower.ends_with("zone")) &&
                       std::ranges::all_of(split(value, '/'), [](std::string_view part) {
                         return !part.empty() && is_ordinary_word(part.substr(0, part.find('_')));
                       });
  const bool is_harmless =
      is_switch ||
      (!is_secret && (is_zone || std::ranges::all_of(split(value, ','), is_harmless_item)));
  return std::string(is_harmless ? value : kStandInMark);
}

std::string_view without_quotes(std::string_view text) {
  constexpr std::string_view kAround = " \t\r\n\"'`,;";
  text.remove_prefix(std::min(text.find_first_not_of(kAround), text.size()));
  return text.substr(0, text.find_last_not_of(kAround) + 1);
}

void add_if_secret(std::vector<std::string>& values, std::string_view key, std::string_view value) {
  if (value.starts_with("${") || contains(value, kStandInMark)) return;
  if (contains(value, "://")) {
    values.emplace_back(url_password(value));
    if (const std::string_view last = value.substr(value.find_last_of("/=") + 1);
        looks_generated(last))
      values.emplace_back(last);
  } else if (looks_generated(value) || (names_secret(key.substr(key.rfind(':') + 1)) &&
                                        !value.starts_with('/') && !value.starts_with("./"))) {
    values.emplace_back(value);
  }
}

/// For formats other than `.env`: `key: value`, `"key": "value"`, `password value`, or a token.
void add_from_line(std::vector<std::string>& values, std::string_view line) {
  line = without_quotes(line);
  const std::size_t gap = std::min(line.find('='), line.find_last_of(" \t"));
  if (gap == std::string_view::npos || line.ends_with('=')) add_if_secret(values, "", line);
  if (gap == std::string_view::npos) return;
  std::string_view key = without_quotes(line.substr(0, gap));
  if (key.ends_with(':')) key = without_quotes(key.substr(0, key.size() - 1));
  if (!line.starts_with('#') || line[gap] == '=')
    add_if_secret(values, key.substr(key.find_last_of(" \t") + 1),
                  without_quotes(line.substr(gap + 1)));
}

}  // namespace

std::string blank_stand_in(std::size_t size) {
  const std::string line = fmt::format("# {}", kStandInMark);
  return size > line.size() ? fmt::format("{:{}}\n", line, size - 1)
                            : std::string(size, kShortStandInByte);
}

std::string dotenv_stand_in(std::string_view text) {
  std::string made;
  text = without_bom(text);
  for (std::string_view rest = text; !rest.empty();) {
    const std::optional<Assignment> found = take_assignment(rest);
    const std::string_view line_end = take_line_end(rest);
    if (found)
      made += fmt::format("{}{}{}{}", found->start, value_stand_in(found->key, found->value),
                          found->quote, line_end);
  }
  // A comment would break `export $(xargs <.env)`, so there is one only if the file had one.
  if (!contains(made, kStandInMark) && contains(text, "#"))
    made = fmt::format("# {}\n{}", kStandInMark, made);
  return made;
}

std::string stand_in_for(std::string_view path, std::string_view first_bytes) {
  if (first_bytes.find('\0') == std::string_view::npos) {
    if (is_dotenv_path(path)) return dotenv_stand_in(first_bytes);
    if (secret_likelihood(path) == SecretLikelihood::mixed)
      return fmt::format("# Secrets are {}.\n{}", kStandInMark,
                         without_secret_lines(without_bom(first_bytes)));
  }
  return fmt::format("# {}\n", kStandInMark);
}

std::vector<std::string> secret_values_in(std::string_view text) {
  std::vector<std::string> values;
  bool is_in_key = false;
  for (std::string_view rest = without_bom(text); !rest.empty(); take_line_end(rest)) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    if (is_in_key || contains(line, "PRIVATE KEY-----")) {
      // JSON has the whole key in one line, with escaped line ends.
      for (const std::string parts = replace_all(std::string(line), "\\n", "\n");
           const std::string_view part : split(parts, '\n')) {
        if (!contains(part, "-----")) values.emplace_back(part);
      }
      is_in_key = !contains(line, "-----END");
      rest.remove_prefix(line.size());
    } else if (const std::optional<Assignment> found = take_assignment(rest)) {
      add_if_secret(values, found->key, found->value);
    } else {
      add_from_line(values, line);
    }
  }
  std::erase(values, "");
  return values;
}

}  // namespace tenon
