#include "tenon/settings/dotenv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/settings/setting_table.hpp"

namespace tenon {
namespace {

struct QuotePair {
  std::string_view open;
  std::string_view close;
};

/// Chinese input methods type curly quotes, so those are accepted too.
constexpr std::array<QuotePair, 4> kQuotes = {{{"\"", "\""}, {"'", "'"}, {"“", "”"}, {"‘", "’"}}};

class DotenvParser {
 public:
  DotenvParser(std::string_view text, std::string file, const Environment& environment,
               const std::vector<std::string>& more_names)
      : text_(text),
        rest_(text),
        file_(std::move(file)),
        environment_(environment),
        more_names_(more_names) {}

  Environment parse() {
    for (; !rest_.empty(); skip_line()) read_line();
    std::erase_if(values_,
                  [this](auto& item) { return !is_wanted(item.first) || item.second.empty(); });
    return values_;
  }

 private:
  bool is_wanted(const std::string& name) const {
    return is_own_variable(name) || std::ranges::count(more_names_, name) > 0;
  }

  void read_line() {
    skip_blanks();
    std::string name = read_name();
    skip_blanks();
    if (name == "EXPORT" || name == "SET") name = read_name();
    skip_blanks();
    if (!rest_.starts_with('=')) return report_error(name, "`=` is missing");
    rest_.remove_prefix(1);
    const bool spaced = skip_blanks();
    const auto* quote =
        std::ranges::find_if(kQuotes, [&](auto& pair) { return rest_.starts_with(pair.open); });
    if (quote != kQuotes.end()) return read_quoted(name, *quote);
    const std::string_view value = spaced && rest_.starts_with('#') ? "" : line();
    values_[name] =
        expand(name, trim(value.substr(0, std::min(value.find(" #"), value.find("\t#")))));
  }

  void read_quoted(const std::string& name, const QuotePair& quote) {
    rest_.remove_prefix(quote.open.size());
    // Another program's value may span several lines, and those lines must not be parsed as
    // settings. Other programs do not support curly quotes.
    const std::string_view scope = !is_wanted(name) && is_ascii(quote.open) ? rest_ : line();
    const bool escapes = quote.open == "\"";
    std::string value;
    std::size_t at = 0;
    for (; at < scope.size() && !scope.substr(at).starts_with(quote.close); ++at) {
      if (escapes && (scope.substr(at, 2) == "\\\"" || scope.substr(at, 2) == "\\\\")) ++at;
      value += scope[at];
    }
    if (at == scope.size()) return report_error(name, "its closing quote is missing");
    rest_.remove_prefix(at + quote.close.size());
    skip_blanks();
    if (!at_line_end() && !rest_.starts_with('#'))
      report_error(name, "text follows its closing quote");
    values_[name] = quote.open == "'" ? value : expand(name, value);
  }

  std::string expand(const std::string& name, std::string_view value) {
    constexpr std::size_t kMaxValueBytes = 65536;
    constexpr std::size_t kMaxTotalBytes = 16'000'000;
    const std::size_t limit = std::min(substituted_bytes_ + kMaxValueBytes, kMaxTotalBytes);
    bool too_long = false;
    std::string expanded = substitute_variables(value, [&](auto other, bool has_default) {
      const Environment& source = environment_.contains(other) ? environment_ : values_;
      if (!has_default && !source.contains(other)) {
        report_error(name, fmt::format("${{{}}} is not set", other));
      }
      std::string found = too_long ? "" : value_of(source, other);
      substituted_bytes_ += found.size();
      too_long = substituted_bytes_ > limit;
      return found;
    });
    if (!too_long) return expanded;
    report_error(name, "it is too long");
    return "";
  }

  std::string read_name() {
    std::string name;
    for (; !rest_.empty(); rest_.remove_prefix(1)) {
      const auto c = static_cast<unsigned char>(rest_.front());
      if (c >= 0x80U || (std::isalnum(c) == 0 && c != '_')) break;
      name += static_cast<char>(std::toupper(c));
    }
    return name;
  }

  std::string_view line() const { return rest_.substr(0, rest_.find_first_of("\r\n")); }
  bool at_line_end() const { return rest_.empty() || contains("\r\n", rest_.substr(0, 1)); }
  void skip_line() { rest_.remove_prefix(std::min(rest_.size(), line().size() + 1)); }

  bool skip_blanks() {
    const std::size_t before = rest_.size();
    while (!at_line_end() && is_blank(rest_.substr(0, first_character(rest_).size))) {
      rest_.remove_prefix(first_character(rest_).size);
    }
    return rest_.size() < before;
  }

  /// Throws only for tenon's own variables. The message omits the line, which may contain a key.
  void report_error(const std::string& name, std::string_view cause) const {
    if (!is_wanted(name)) return;
    const auto number = std::ranges::count(text_.substr(0, text_.size() - rest_.size()), '\n') + 1;
    throw config_error("{}:{}: {} can't be read: {}. Write it as {}=value.", file_, number, name,
                       cause, name);
  }

  std::string_view text_;
  std::string_view rest_;
  std::string file_;
  const Environment& environment_;
  const std::vector<std::string>& more_names_;
  Environment values_;
  std::size_t substituted_bytes_ = 0;
};

}  // namespace

Environment parse_dotenv(std::string_view text, const std::string& file,
                         const Environment& environment,
                         const std::vector<std::string>& more_names) {
  return DotenvParser(text, file, environment, more_names).parse();
}

}  // namespace tenon
