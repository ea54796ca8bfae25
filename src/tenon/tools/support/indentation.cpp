#include "tenon/tools/support/indentation.hpp"

#include <algorithm>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

std::string with_single_blanks(std::string_view text) {
  std::string plain;
  for (const char c : text) {
    if (c != ' ' && c != '\t' && c != '\r')
      plain += c;
    else if (c != '\r' && !plain.ends_with(' ') && !plain.ends_with('\n'))
      plain += ' ';
  }
  return plain;
}

}  // namespace

std::string reindented(std::string_view text, std::size_t width, bool in_tabs) {
  std::string result;
  for (const std::string_view line : split_lines(text)) {
    const std::string_view indent = line.substr(0, line.find_first_not_of(" \t"));
    const std::size_t columns =
        indent.size() + static_cast<std::size_t>(std::ranges::count(indent, '\t')) * (width - 1);
    const std::size_t tabs = in_tabs ? columns / width : 0;
    result.append(tabs, '\t')
        .append(columns - tabs * width, ' ')
        .append(line.substr(indent.size()));
  }
  return result;
}

bool matches_but_for_blanks(std::string_view text, std::string_view wanted) {
  return !is_blank(wanted) && contains(with_single_blanks(text), trim(with_single_blanks(wanted)));
}

}  // namespace tenon
