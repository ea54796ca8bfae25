#include "tenon/tools/support/instruction_text.hpp"

#include <algorithm>

#include "tenon/core/text.hpp"
#include "tenon/tools/support/text_match.hpp"

namespace tenon {
namespace {

class FenceTracker {
 public:
  /// Takes each line in turn. A fence itself counts as code.
  bool is_code(std::string_view line) {
    line = trim(line);
    const bool was_inside = !fence_.empty();
    if (was_inside && line.starts_with(fence_)) {
      fence_ = "";
    } else if (!was_inside && (line.starts_with("```") || line.starts_with("~~~"))) {
      fence_ = line.substr(0, line.find_first_not_of(line.front()));
    }
    return was_inside || !fence_.empty();
  }

 private:
  std::string_view fence_;
};

/// It ends at a space or at Chinese punctuation, and a sentence may end after it.
std::string import_at_start(std::string_view text) {
  constexpr std::size_t kLongest = 1000;
  std::string path;
  while (!text.empty() && path.size() < kLongest) {
    if (text.starts_with("\\ ")) {
      path += ' ';
      text.remove_prefix(2);
      continue;
    }
    const Character next = first_character(text);
    if (next.code <= ' ' || plain_form(next.code) != 0 || (next.size > 1 && path.ends_with(".md")))
      break;
    path += text.substr(0, next.size);
    text.remove_prefix(next.size);
  }
  return path.substr(0, path.find_last_not_of(".,;:!?)*\"'") + 1);
}

}  // namespace

std::vector<std::string> imports_in(std::string_view text) {
  constexpr std::size_t kMaxImports = 200;
  std::vector<std::string> paths;
  FenceTracker fences;
  for (const std::string_view line : split_lines(text)) {
    if (fences.is_code(line)) continue;
    bool is_in_span = false;
    for (std::size_t at = 0; at < line.size() && paths.size() < kMaxImports; ++at) {
      const auto before = static_cast<unsigned char>(at == 0 ? ' ' : line[at - 1]);
      if (line[at] == '`' && before != '`') is_in_span = !is_in_span;
      if (line[at] != '@' || is_in_span || std::isalnum(before) != 0 || before == '\\' ||
          before == '/')
        continue;
      std::string path = import_at_start(line.substr(at + 1));
      if (!path.empty() && std::ranges::count(paths, path) == 0) paths.push_back(std::move(path));
    }
  }
  return paths;
}

std::string without_block_comments(std::string_view text) {
  constexpr std::string_view kEnd = "-->";
  const std::size_t last_end = text.rfind(kEnd);
  std::string kept;
  FenceTracker fences;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view line =
        text.substr(at, std::min(text.find('\n', at), text.size() - 1) + 1 - at);
    const bool is_comment = !fences.is_code(line) && trim_start(line).starts_with("<!--") &&
                            last_end != std::string_view::npos && last_end > at;
    if (!is_comment) kept += line;
    at = is_comment ? text.find(kEnd, at) + kEnd.size() : at + line.size();
  }
  return kept;
}

}  // namespace tenon
