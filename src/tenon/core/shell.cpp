#include "tenon/core/shell.hpp"

#include <algorithm>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

class PlainParser {
 public:
  explicit PlainParser(std::string_view command) : rest_(command) {}

  std::optional<std::vector<ShellWords>> parse() {
    while (!rest_.empty()) {
      if (!step()) return std::nullopt;
    }
    end_part();
    if (needs_part_ || parts_.empty()) return std::nullopt;
    return parts_;
  }

 private:
  bool take(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  bool step() {
    if (take(" ") || take("\t")) return true;
    if (take("&&") || take("||") || take("|")) return needs_part_ = end_part();
    if (take(";")) return end_part();
    if (take("\n")) {
      end_part();
      return true;
    }
    return take_harmless_redirection() || read_word();
  }

  /// One that only merges or discards output, or empties the input.
  bool take_harmless_redirection() {
    const std::string_view before = rest_;
    const auto take_any = [this](std::initializer_list<std::string_view> tokens) {
      return std::ranges::any_of(tokens, [this](std::string_view token) { return take(token); });
    };
    const bool is_harmless = take_any({"2>&1", "1>&2", ">&2"}) ||
                             (take_any({"&>>", "&>", "1>>", "1>", "2>>", "2>", ">>", ">", "<"}) &&
                              take_any({"/dev/null", " /dev/null"}));
    if (is_harmless && !words_.empty() && at_word_end()) return true;
    rest_ = before;
    return false;
  }

  bool at_word_end() const {
    return rest_.empty() || is_one_of(rest_.front(), " \t\n;|") || rest_.starts_with("&&");
  }

  /// False if there is no part to end.
  bool end_part() {
    if (words_.empty()) return false;
    parts_.push_back(std::exchange(words_, {}));
    needs_part_ = false;
    return true;
  }

  bool read_word() {
    std::string word;
    if (rest_.starts_with('#')) return false;
    while (!at_word_end()) {
      if (rest_.starts_with('>') && word.find_first_not_of("0123456789") != std::string::npos)
        break;
      if (!read_piece(word)) return false;
    }
    // The program must be a literal name, with no assignment, pattern or space.
    if (words_.empty() && (word.empty() || word.find_first_of("=*?[~ \t\n") != std::string::npos)) {
      return false;
    }
    words_.push_back(std::move(word));
    return true;
  }

  bool read_piece(std::string& word) {
    const char c = rest_.front();
    rest_.remove_prefix(1);
    if (c == '\'' || c == '"') {
      const std::size_t end = rest_.find(c);
      if (end == std::string_view::npos) return false;
      const std::string_view quoted = rest_.substr(0, end);
      word += quoted;
      rest_.remove_prefix(end + 1);
      return c == '\'' || quoted.find_first_of("$`\\") == std::string_view::npos;
    }
    if (c == '\\') {
      if (rest_.empty() || rest_.front() == '\n') return false;
      word += rest_.front();
      rest_.remove_prefix(1);
      return true;
    }
    word += c;
    return static_cast<unsigned char>(c) >= ' ' && !is_one_of(c, "$`<>(){}&!");
  }

  std::string_view rest_;
  ShellWords words_;
  std::vector<ShellWords> parts_;
  bool needs_part_ = false;
};

/// Splits at everything that could separate commands, inside quotes too.
std::vector<ShellWords> split_crudely(std::string_view command, bool joins_lines) {
  std::vector<ShellWords> parts = {{""}};
  for (std::size_t i = 0; i < command.size(); ++i) {
    const char c = command[i];
    const std::string_view pair = command.substr(i, 2);
    if (pair == R"(\\)" || (joins_lines && pair == "\\\n")) {
      ++i;
    } else if (is_one_of(c, ";&|\n(){}`")) {
      parts.push_back({""});
    } else if (is_one_of(c, " \t<>")) {
      parts.back().emplace_back(c == '<' || c == '>' ? ">" : "");
    } else if (!is_one_of(c, "'\"\\")) {
      parts.back().back() += c;
    }
  }
  for (ShellWords& part : parts) std::erase(part, "");
  std::erase(parts, ShellWords());
  return parts;
}

/// Whether a later word may be the real program.
bool runs_another(const std::string& word) {
  constexpr std::string_view kWrappers =
      " ! bash builtin command do doas elif else env eval exec find if nice nohup setsid sh stdbuf "
      "sudo then time timeout until watch while xargs ";
  return contains(kWrappers, " " + word.substr(word.rfind('/') + 1) + " ") || contains(word, "=") ||
         word.starts_with('>') || (word.size() == 1 && is_one_of(word[0], "012"));
}

}  // namespace

std::optional<std::vector<ShellWords>> parse_plain_command(std::string_view command) {
  return PlainParser(command).parse();
}

std::vector<ShellWords> possible_commands(std::string_view command) {
  constexpr std::ptrdiff_t kMaxWrapperWords = 32;
  std::vector<ShellWords> parts = parse_plain_command(command).value_or(std::vector<ShellWords>());
  if (parts.empty() ||
      std::ranges::any_of(parts, [](auto& part) { return runs_another(part[0]); })) {
    std::ranges::move(split_crudely(command, true), std::back_inserter(parts));
    if (contains(command, "\\\n"))  // At the end of a comment, that joins no lines.
      std::ranges::move(split_crudely(command, false), std::back_inserter(parts));
  }
  std::vector<ShellWords> found;
  for (const ShellWords& part : parts) {
    const auto starts = runs_another(part[0]) ? std::min(std::ssize(part), kMaxWrapperWords) : 1;
    for (std::ptrdiff_t start = 0; start < starts; ++start) {
      found.emplace_back(part.begin() + start, part.end());
    }
  }
  return found;
}

bool has_expanded_program(std::string_view command) {
  constexpr std::string_view kKeywords = " ! do elif else if then time until while ";
  const auto is_prefix = [&](const std::string& word) {
    return contains(kKeywords, " " + word + " ") || contains(word, "=");
  };
  const auto expands = [](const std::string& word) { return contains(word, "$"); };
  std::string text = replace_all(std::string(command), "`", "$(");
  std::ranges::replace_if(
      text, [](char c) { return is_one_of(c, "&|\n"); }, ';');
  return std::ranges::any_of(split(text, ';'), [&](std::string_view piece) {
    const std::vector<ShellWords> parts = split_crudely(piece, true);
    if (parts.empty()) return false;
    const auto program = std::ranges::find_if_not(parts[0], is_prefix);
    return program != parts[0].end() &&
           std::any_of(program, runs_another(*program) ? parts[0].end() : program + 1, expands);
  });
}

}  // namespace tenon
