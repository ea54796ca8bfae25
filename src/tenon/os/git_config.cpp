#include "tenon/os/git_config.hpp"

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

class GitConfigParser {
 public:
  explicit GitConfigParser(std::string_view text)
      : text_(replace_all(std::string(without_bom(text)), "\r\n", "\n")) {}

  std::vector<GitSetting> parse() {
    std::vector<GitSetting> settings;
    while (!(rest_ = trim_start(rest_)).empty()) {
      if (take('[')) {
        read_header();
        continue;
      }
      GitSetting setting{section_, ascii_lower(take_until("= \t\r\n#;")), std::nullopt,
                         subsection_};
      skip_blanks();
      if (take('=')) setting.value = read_value();
      take_until("\n");
      if (!setting.key.empty() && !section_.empty()) settings.push_back(std::move(setting));
    }
    return settings;
  }

 private:
  bool take(char wanted) {
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view take_until(std::string_view ends) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(ends));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  char take_any() { return rest_.empty() ? '\n' : std::exchange(rest_, rest_.substr(1)).front(); }

  void skip_blanks() {
    while (take(' ') || take('\t')) {
    }
  }

  void read_header() {
    section_ = ascii_lower(take_until(". \t\n]"));
    subsection_ = take('.') ? ascii_lower(take_until("\n]")) : "";
    skip_blanks();
    if (take('"')) {
      for (subsection_ = take_until("\"\\\n"); take('\\'); subsection_ += take_until("\"\\\n")) {
        if (!rest_.empty() && rest_.front() != '\n')
          subsection_ += take_any();  // A header has one line.
      }
    }
    take_until("\n]");
    take(']');
  }

  std::string read_value() {
    std::string value;
    std::size_t kept = 0;  // Blanks at the end count only inside quotes.
    skip_blanks();
    for (bool is_quoted = false;
         !rest_.empty() && !contains(is_quoted ? "\n" : "\n#;", rest_.substr(0, 1));) {
      const char next = take_any();
      if (next == '"') {
        is_quoted = !is_quoted;
      } else {
        value += next == '\\' ? unescaped(take_any()) : std::string(1, next);
      }
      if (is_quoted || (next != ' ' && next != '\t')) kept = value.size();
    }
    return value.substr(0, kept);
  }

  static std::string unescaped(char letter) {
    if (letter == '\n') return "";
    const std::size_t index = std::string_view("ntb").find(letter);
    return {index == std::string_view::npos ? letter : "\n\t\b"[index]};
  }

  std::string text_;
  std::string_view rest_ = text_;
  std::string section_;
  std::string subsection_;
};

std::string git_quoted(const std::string& text) {
  return '"' +
         replace_all(replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n") + '"';
}

}  // namespace

std::vector<GitSetting> parse_git_config(std::string_view text) {
  return GitConfigParser(text).parse();
}

std::string git_config_text(const std::vector<GitSetting>& settings) {
  std::string text;
  for (const GitSetting& setting : settings) {
    text += "[" + setting.section +
            (setting.subsection.empty() ? "" : " " + git_quoted(setting.subsection)) + "]\n";
    text += "\t" + setting.key + (setting.value ? " = " + git_quoted(*setting.value) : "") + "\n";
  }
  return text;
}

}  // namespace tenon
