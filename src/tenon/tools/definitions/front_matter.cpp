#include "tenon/tools/definitions/front_matter.hpp"

#include <yaml.h>

#include <algorithm>
#include <optional>

#include "tenon/core/make_error.hpp"
#include "tenon/core/scope_exit.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

std::string plain_key(std::string_view key) {
  return replace_all(ascii_lower(trim(key)), "_", "-");
}

/// Collects the top mapping's scalars and lists of scalars from the parser's events.
class YamlEntries {
 public:
  /// False if the YAML is not a mapping, or is nested too deeply.
  bool add(const yaml_event_t& event) {
    constexpr int kMaxDepth = 20;
    const bool is_key = depth_ == 1 && current_ == nullptr;
    if (event.type == YAML_MAPPING_START_EVENT || event.type == YAML_SEQUENCE_START_EVENT) {
      if (depth_ == 0 && event.type != YAML_MAPPING_START_EVENT) return false;
      if (depth_ == 1 && !is_key) current_->is_list = event.type == YAML_SEQUENCE_START_EVENT;
      return !is_key && ++depth_ <= kMaxDepth;
    }
    if (event.type == YAML_MAPPING_END_EVENT || event.type == YAML_SEQUENCE_END_EVENT) --depth_;
    if (event.type == YAML_SCALAR_EVENT) {
      if (depth_ == 0) return false;
      const std::string text(reinterpret_cast<const char*>(event.data.scalar.value),
                             event.data.scalar.length);
      if (is_key) return current_ = &(entries_[plain_key(text)] = {}), true;
      if (depth_ == 1 || (depth_ == 2 && current_->is_list))
        current_->values.push_back(make_valid_utf8(text));
    }
    if (depth_ == 1) current_ = nullptr;
    return true;
  }

  FrontMatter::Entries take() { return std::move(entries_); }

 private:
  FrontMatter::Entries entries_;
  FrontMatter::Entry* current_ = nullptr;  ///< Null while a key is expected.
  int depth_ = 0;
};

std::optional<FrontMatter::Entries> parse_yaml(std::string_view yaml) {
  if (yaml.empty()) return FrontMatter::Entries();
  yaml_parser_t parser;
  if (yaml_parser_initialize(&parser) == 0) throw std::bad_alloc();
  const ScopeExit free_parser([&] { yaml_parser_delete(&parser); });
  yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(yaml.data()),
                               yaml.size());
  for (YamlEntries entries;;) {
    yaml_event_t event;
    if (yaml_parser_parse(&parser, &event) == 0) return std::nullopt;
    const ScopeExit free_event([&] { yaml_event_delete(&event); });
    if (event.type == YAML_STREAM_END_EVENT) return entries.take();
    if (!entries.add(event)) return std::nullopt;
  }
}

/// One invalid entry must not take the others with it: one of them may restrict something.
FrontMatter::Entries parse_each_entry(std::string_view yaml) {
  std::vector<std::string> texts;
  for (const std::string_view line : split_lines(yaml)) {
    if (texts.empty() || line.find_first_of(" \t\n-") != 0) texts.emplace_back();
    texts.back() += line;
  }
  FrontMatter::Entries entries;
  for (const std::string& text : texts) {
    if (std::optional<FrontMatter::Entries> valid = parse_yaml(text)) {
      entries.merge(*valid);
    } else if (const std::size_t colon = text.find(':'); colon != std::string::npos) {
      entries[plain_key(text.substr(0, colon))] = {{text.substr(colon + 1)}};
    }
  }
  return entries;
}

std::string without_line_ends(std::string_view text) {
  std::vector<std::string_view> lines;
  for (const std::string_view line : split_lines(text)) {
    if (!trim(line).empty()) lines.push_back(trim(line));
  }
  return join(lines, " ");
}

}  // namespace

FrontMatter::FrontMatter(std::string_view text) : body_(trim(text)) {
  const std::vector<std::string_view> lines = split_lines(trim(text));
  if (lines.empty() || trim(lines.front()) != "---") return;
  const auto end = std::find_if(lines.begin() + 1, lines.end(), [](std::string_view line) {
    return line.starts_with("---") && trim(line) == "---";
  });
  const std::string_view yaml(lines.front().end(),
                              end == lines.end() ? lines.back().end() : end->begin());
  if (yaml.size() > kMaxBytes)
    throw tool_error("Its front matter is larger than {}.", human_size(kMaxBytes));
  std::optional<Entries> whole = parse_yaml(yaml);
  entries_ = whole ? std::move(*whole) : parse_each_entry(yaml);
  if (end != lines.end()) body_ = trim({end->end(), lines.back().end()});
}

std::string FrontMatter::text(const std::string& key) const {
  if (!has(key)) return "";
  const Entry& entry = entries_.at(key);
  const std::string joined = without_line_ends(join(entry.values, ", "));
  return entry.is_list ? "[" + joined + "]" : joined;
}

std::vector<std::string> FrontMatter::list(const std::string& key) const {
  if (has(key) && entries_.at(key).is_list) return entries_.at(key).values;
  std::vector<std::string> items(1);
  int depth = 0;  // An item such as `Bash(git add, git commit)` stays whole.
  for (const char letter : text(key)) {
    depth += static_cast<int>(letter == '(') - static_cast<int>(letter == ')');
    if (depth <= 0 && contains(", []", {&letter, 1}))
      items.emplace_back();
    else
      items.back() += letter;
  }
  std::erase(items, "");
  return items;
}

bool FrontMatter::flag(const std::string& key, bool otherwise) const {
  const std::string word = ascii_lower(text(key));
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  return otherwise && word != "false" && word != "no" && word != "off" && word != "0";
}

std::string FrontMatter::description() const {
  if (std::string given = text("description"); !given.empty()) return given;
  const std::string paragraph =
      without_line_ends(std::string_view(body_).substr(0, body_.find("\n\n")));
  return std::string(trim(std::string_view(paragraph).substr(
      std::min(paragraph.find_first_not_of('#'), paragraph.size()))));
}

}  // namespace tenon
