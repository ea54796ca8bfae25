#include "tenon/app/mentions.hpp"

#include <algorithm>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

bool continues_name(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '-' || c == '/';
}

/// A word that looks like a path counts even if it is missing, so that the user learns of that.
std::string path_at_start(std::string_view text, const fs::path& root) {
  constexpr std::size_t kLongest = 500;
  text = head_bytes(text.substr(0, text.find('\n')), kLongest);
  const std::string_view word = text.substr(0, text.find(' '));
  for (std::size_t size = word.empty() ? 0 : text.size(); size > 0; --size) {
    const std::string_view path = text.substr(0, size);
    const std::string_view rest = text.substr(size);
    if (!rest.empty() &&
        (continues_name(rest[0]) || (rest.size() > 1 && rest[0] == '.' && continues_name(rest[1]))))
      continue;
    if (path_exists(root / path)) return std::string(path);
  }
  return contains(word, "/") && contains(word, ".") ? std::string(word) : "";
}

}  // namespace

std::vector<std::string> mentioned_paths(std::string_view prompt, const fs::path& root,
                                         const std::string& home) {
  constexpr std::size_t kMaxTried = 1000;
  std::vector<std::string> paths;
  std::size_t tried = 0;
  for (auto at = prompt.find('@'); at != std::string_view::npos; at = prompt.find('@', at + 1)) {
    if (at > 0 && continues_name(prompt[at - 1])) continue;  // An email address.
    if (++tried > kMaxTried || paths.size() == kMaxMentions) break;
    const bool is_in_home = prompt.substr(at + 1).starts_with("~/");
    std::string path =
        path_at_start(prompt.substr(at + (is_in_home ? 3 : 1)), is_in_home ? fs::path(home) : root);
    if (is_in_home && !path.empty()) path = fs::path(home) / path;
    if (!path.empty() && std::ranges::count(paths, path) == 0) paths.push_back(path);
  }
  return paths;
}

}  // namespace tenon
