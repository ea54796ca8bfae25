#include "tenon/cli/terminal/code_lines.hpp"

#include <algorithm>
#include <filesystem>

#include "tenon/cli/printable.hpp"
#include "tenon/core/text.hpp"
#include "tenon/core/tool.hpp"

namespace tenon::cli {
namespace {

/// `line` is from the highlighter. `text` gets it without the sequences.
StyledLine read_colours(std::string_view line, std::string& text) {
  StyledLine styled;
  std::string_view look;
  while (!line.empty()) {
    const std::string_view piece = line.substr(0, line.find("\x1b["));
    styled.add(piece, look);
    text += piece;
    line.remove_prefix(std::min(line.size(), piece.size() + 2));
    const std::string_view code = line.substr(0, line.find('m'));
    const std::string_view colour = code.substr(code.rfind(';') + 1);
    look = colour.size() == 2 && colour >= "31" && colour <= "36" ? colour : "";
    line.remove_prefix(std::min(line.size(), code.size() + 1));
  }
  return styled;
}

std::string language_of(std::string_view path) {
  const std::filesystem::path file(path);
  std::string name = file.filename();
  if (name == "CMakeLists.txt") return "cmake";
  if (name == "Makefile" || name == "Dockerfile") return name;
  return file.has_extension() ? file.extension().string().substr(1) : "";
}

bool is_new_side(std::string_view line) { return line.starts_with('+') || line.starts_with(' '); }

std::string_view look_in_diff(std::string_view line) {
  if (line.starts_with("@@")) return style::kDim;
  if (line.starts_with('+')) return style::kGreen;
  return line.starts_with('-') ? style::kRed : "";
}

/// The lines that a hunk's header announces for the old file and for the new one. A changed line
/// can look like a file's header, as when the comment `-- x` is removed, so they are counted.
struct HunkRest {
  long before = 0;
  long after = 0;

  bool is_open() const { return before > 0 || after > 0; }

  void take(std::string_view line) {
    if (line.starts_with("@@ -")) {
      const std::vector<std::string_view> words = split(line, ' ');
      *this = words.size() < 3 ? HunkRest() : HunkRest{count_in(words[1]), count_in(words[2])};
    }
    if (line.starts_with(' ') || line.starts_with('-')) --before;
    if (is_new_side(line)) --after;
  }

  static long count_in(std::string_view range) {
    const std::size_t comma = range.find(',');
    return comma == std::string_view::npos
               ? 1
               : std::atoi(std::string(range.substr(comma + 1, 9)).c_str());
  }
};

void add_file_diff(const std::vector<std::string_view>& diff, std::string_view path,
                   const Highlighter& highlight, StyledLines& lines) {
  std::string code;
  for (const std::string_view line : diff) {
    if (is_new_side(line)) code += line.substr(1);
  }
  const std::optional<StyledLines> coloured = code_lines(code, language_of(path), highlight);
  std::size_t next = 0;
  for (const std::string_view line : diff) {
    const std::string_view look = look_in_diff(line);
    if (coloured && is_new_side(line) && next < coloured->size())
      lines.push_back(
          StyledLine(line.substr(0, 1), look).add((*coloured)[next++].with_default(look)));
    else
      lines.push_back(styled_lines(line, look).front());
  }
}

}  // namespace

std::optional<StyledLines> code_lines(std::string_view code, std::string_view language,
                                      const Highlighter& highlight) {
  constexpr std::size_t kMaxBytes = 100'000;
  const std::string name = ascii_lower(language);
  const bool is_prose = name == "txt" || name == "text" || name == "log" || name == "csv";
  if (!highlight || is_prose ||
      !is_valid_tool_name(replace_all(replace_all(name, "+", "p"), "#", "s")) || code.empty() ||
      code.size() > kMaxBytes)
    return std::nullopt;
  std::string shown = printable(replace_all(std::string(code), "\r\n", "\n"));
  if (!shown.ends_with('\n')) shown += '\n';
  const std::optional<std::string> coloured =
      highlight(shown, name == "shell" || name == "console" ? "sh" : name);
  if (!coloured) return std::nullopt;
  StyledLines lines;
  std::string text;
  for (const std::string_view line : split_lines(*coloured)) {
    lines.push_back(read_colours(line.substr(0, line.find('\n')), text));
    text += '\n';
  }
  return text == shown ? std::optional(lines) : std::nullopt;
}

StyledLines diff_lines(std::string_view text, std::string_view path, const Highlighter& highlight) {
  constexpr int kMaxColouredFiles = 20;  // Each needs a process.
  StyledLines lines;
  std::vector<std::string_view> file;
  int files = 0;
  const auto end_file = [&] {
    add_file_diff(std::exchange(file, {}), ++files <= kMaxColouredFiles ? path : "", highlight,
                  lines);
  };
  HunkRest hunk;
  for (const std::string_view line : split_lines(text)) {
    if (!hunk.is_open() && (line.starts_with("--- ") || line.starts_with("+++ "))) {
      if (!file.empty()) end_file();
      path = trim(line.substr(4));
      lines.push_back(styled_lines(line, style::kDim).front());
      continue;
    }
    hunk.take(line);
    file.push_back(line);
  }
  end_file();
  return lines;
}

}  // namespace tenon::cli
