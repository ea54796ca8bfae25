#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace tenon {

/// A Markdown text with its YAML front matter. Keys are in lower case, with `-` for `_`. A plain
/// value.
class FrontMatter {
 public:
  static constexpr std::size_t kMaxBytes = 64'000;

  /// `text` is valid UTF-8 with LF. People write `description: Use it: now`, which is not YAML, so
  /// an entry that is not valid counts as plain text. Throws ToolError past kMaxBytes.
  explicit FrontMatter(std::string_view text);

  const std::string& body() const { return body_; }
  bool has(const std::string& key) const { return entries_.contains(key); }
  /// On one line; "" if it is missing. A list is given in brackets, as it was written.
  std::string text(const std::string& key) const;
  /// A YAML list, or a text with commas or spaces between its items.
  std::vector<std::string> list(const std::string& key) const;
  bool flag(const std::string& key, bool otherwise) const;
  /// The `description`, or else the body's first paragraph.
  std::string description() const;

  struct Entry {
    std::vector<std::string> values;
    bool is_list = false;
  };
  using Entries = std::map<std::string, Entry>;

 private:
  Entries entries_;
  std::string body_;
};

}  // namespace tenon
