#include "tenon/tools/definitions/command_template.hpp"

#include <algorithm>
#include <cctype>
#include <optional>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

/// Quotes group words. One that is not closed, as in "don't", is a letter.
std::vector<std::string> argument_words(std::string_view text) {
  std::vector<std::string> words;
  while (!(text = trim(text)).empty()) {
    std::string& word = words.emplace_back();
    while (!trim(text.substr(0, 1)).empty()) {
      const bool may_open =
          (word.empty() || word.back() == '=') && (text.front() == '"' || text.front() == '\'');
      const std::size_t close = may_open ? text.find(text.front(), 1) : std::string_view::npos;
      word += close == std::string_view::npos ? text.substr(0, 1) : text.substr(1, close - 1);
      text.remove_prefix(close == std::string_view::npos ? 1 : close + 1);
    }
  }
  return words;
}

std::string_view leading_name(std::string_view text) {
  const auto* end =
      std::ranges::find_if(text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; });
  return {text.begin(), end};
}

std::string_view leading_digits(std::string_view text) {
  return text.substr(0, text.find_first_not_of("0123456789"));
}

/// As in `$0.50` or `$1,000`. `rest` follows the `$`.
bool is_price(std::string_view rest) {
  const std::size_t whole = leading_digits(rest).size();
  rest.remove_prefix(whole);
  return whole > 0 && (rest.starts_with('.') || rest.starts_with(',')) &&
         !leading_digits(rest.substr(1)).empty();
}

bool counts_from_zero(std::string_view body) {
  for (std::size_t at = 0; (at = body.find("$0", at)) != std::string_view::npos; ++at) {
    if (!is_price(body.substr(at + 1))) return true;
  }
  return contains(body, "$ARGUMENTS[0]");
}

/// What a placeholder stands for.
struct Substitution {
  std::size_t size;  ///< Of the placeholder, without its `$`.
  std::string text;
  std::vector<std::string> words;  ///< For a command, outside quotes.
};

class TemplateExpander {
 public:
  TemplateExpander(const Definition& command, std::string_view arguments, const fs::path& root)
      : body_(command.content.body()),
        arguments_(trim(arguments)),
        words_(argument_words(arguments)),
        folders_(folder_variables(command, root)),
        is_codex_(command.dialect == Dialect::codex),
        // Claude Code now counts from 0, and other agents from 1. Nobody leaves out the first.
        first_number_(!is_codex_ && counts_from_zero(body_) ? 0 : 1) {
    const std::vector<std::string> names = command.content.list("arguments");
    for (std::size_t i = 0; i < names.size(); ++i)
      named_[names[i]] = i < words_.size() ? words_[i] : "";
    for (const std::string& word : words_) {
      const std::string name(leading_name(word));
      if (is_codex_ && word.starts_with(name + "=")) named_[name] = word.substr(name.size() + 1);
    }
  }

  std::vector<PromptPiece> expand() {
    std::vector<PromptPiece> pieces;
    std::size_t done = 0;
    for (std::size_t at = 0; (at = body_.find("!`", at)) != std::string_view::npos; at += 2) {
      const std::size_t end = body_.find_first_of("`\n", at + 2);
      const bool starts_word =
          at == 0 || (std::isalnum(static_cast<unsigned char>(body_[at - 1])) == 0 &&
                      body_[at - 1] != '`' && body_[at - 1] != '\\');
      if (!starts_word || end == std::string_view::npos || end == at + 2 || body_[end] != '`' ||
          at < done)
        continue;
      pieces.push_back({substitute(body_.substr(done, at - done), false)});
      pieces.push_back({substitute(body_.substr(at + 2, end - at - 2), true), true});
      done = end + 1;
    }
    pieces.push_back({substitute(body_.substr(done), false)});
    if (!has_used_arguments_ && !arguments_.empty())
      pieces.back().text += "\n\nARGUMENTS: " + std::string(arguments_);
    return pieces;
  }

 private:
  /// A number with no argument stays, since it may be a price or a part of a script.
  std::optional<Substitution> word_at(std::string_view digits, std::size_t first,
                                      std::size_t size) const {
    if (digits.empty() || digits.size() > 2) return std::nullopt;
    const std::size_t index = std::stoul(std::string(digits)) - first;
    if (index >= words_.size()) return std::nullopt;
    return Substitution{size, words_[index], {words_[index]}};
  }

  /// `rest` follows a `$`.
  std::optional<Substitution> argument_for(std::string_view rest) const {
    constexpr std::string_view kAll = "ARGUMENTS";
    const std::string name(leading_name(rest));
    if (name == kAll && rest.substr(kAll.size()).starts_with('[')) {
      const std::string_view digits = leading_digits(rest.substr(kAll.size() + 1));
      if (rest.substr(kAll.size() + 1 + digits.size()).starts_with(']'))
        return word_at(digits, 0, kAll.size() + digits.size() + 2);
    }
    if (name == kAll) return Substitution{kAll.size(), std::string(arguments_), words_};
    if (rest.starts_with("{ARGUMENTS}"))
      return Substitution{kAll.size() + 2, std::string(arguments_), words_};
    if (!name.empty() && named_.contains(name))
      return Substitution{name.size(), named_.at(name), {named_.at(name)}};
    if (is_price(rest)) return std::nullopt;
    return word_at(leading_digits(rest), first_number_, leading_digits(rest).size());
  }

  std::optional<Substitution> substitution_for(std::string_view rest) {
    if (is_codex_ && rest.starts_with('$')) return Substitution{1, "$", {"$"}};
    for (const auto& [name, path] : folders_) {
      if (rest.starts_with("{" + name + "}")) return Substitution{name.size() + 2, path, {path}};
    }
    std::optional<Substitution> found = argument_for(rest);
    has_used_arguments_ = has_used_arguments_ || found;
    return found;
  }

  /// `quote` is the one that is open at this place of a command, or 0.
  static std::string for_shell(const Substitution& value, char quote) {
    if (quote != 0) return quote + shell_quote(value.text) + quote;
    std::vector<std::string> words = value.words;
    std::ranges::transform(words, words.begin(), shell_quote);
    return join(words, " ");
  }

  std::string substitute(std::string_view text, bool is_command) {
    std::string result;
    char quote = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
      const char letter = text[at];
      if (const auto value = letter == '$' ? substitution_for(text.substr(at + 1)) : std::nullopt) {
        result += is_command ? for_shell(*value, quote) : value->text;
        at += value->size;
        continue;
      }
      result += letter;
      if (!is_command) continue;
      if (letter == '\\' && quote != '\'') result += text.substr(++at, 1);
      if ((letter == '"' || letter == '\'') && (quote == 0 || quote == letter))
        quote = quote == 0 ? letter : '\0';
    }
    return result;
  }

  std::string_view body_;
  std::string_view arguments_;
  std::vector<std::string> words_;
  std::map<std::string, std::string> folders_;
  std::map<std::string, std::string> named_;
  bool is_codex_;
  std::size_t first_number_;
  bool has_used_arguments_ = false;
};

}  // namespace

std::vector<PromptPiece> expand_command(const Definition& command, std::string_view arguments,
                                        const fs::path& root) {
  return TemplateExpander(command, arguments, root).expand();
}

}  // namespace tenon
