#include <algorithm>
#include <charconv>

#include "tenon/core/text.hpp"
#include "tenon/providers/service_error.hpp"

namespace tenon {
namespace {

/// Removes a non-negative number from the start of `text`, and returns it.
std::optional<double> take_number(std::string_view& text) {
  double number = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
  if (error != std::errc() || !(number >= 0)) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return number;
}

std::optional<double> seconds_in_headers(const HttpResponse& response) {
  const std::string precise = response.header("retry-after-ms");
  const std::string usual = response.header("retry-after");
  std::string_view rest = precise;
  if (const auto milliseconds = take_number(rest)) return *milliseconds / 1000;
  rest = usual;
  if (const auto seconds = take_number(rest); seconds && rest.empty()) return seconds;
  const std::optional<std::time_t> date = parse_http_date(usual);
  if (!date) return std::nullopt;
  // Use the server's clock if it is known, because the local clock may be wrong.
  return std::difftime(*date,
                       parse_http_date(response.header("date")).value_or(std::time(nullptr)));
}

/// Parses "try again in 1m20.5s" (OpenAI), or `"retryDelay": "26s"` (Gemini).
std::optional<double> seconds_in_text(std::string_view text) {
  for (const std::string_view opening : {"try again in", "retrydelay"}) {
    const std::size_t at = text.find(opening);
    if (at == std::string_view::npos) continue;
    std::string_view rest = text.substr(at + opening.size());
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of("\\\": ")));
    std::optional<double> seconds;
    while (const auto number = take_number(rest)) {
      if (rest.starts_with(' ')) rest.remove_prefix(1);
      double unit = rest.starts_with('h') ? 3600 : 1;
      if (rest.starts_with('m'))
        unit = rest.starts_with("ms") || rest.starts_with("mil") ? 0.001 : 60;
      seconds = seconds.value_or(0) + *number * unit;
      rest.remove_prefix(std::min<std::size_t>(1, rest.size()));
    }
    if (seconds) return seconds;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::chrono::milliseconds> retry_hint(const HttpResponse& response) {
  constexpr double kYear = 365.0 * 86'400;
  std::optional<double> seconds = seconds_in_headers(response);
  if (!seconds) seconds = seconds_in_text(ascii_lower(response.body));
  if (!seconds) return std::nullopt;
  return std::chrono::milliseconds(std::lround(std::clamp(*seconds, 0.0, kYear) * 1000));
}

}  // namespace tenon
