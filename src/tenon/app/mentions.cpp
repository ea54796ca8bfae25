#include "tenon/app/mentions.hpp"

#include <algorithm>

#include "tenon/core/text.hpp"
#include "tenon/os/url.hpp"

namespace tenon {
namespace {

bool continues_name(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '-' || c == '/';
}

bool has_extension_among(std::string_view path, std::string_view extensions) {
  const std::size_t dot = path.rfind('.');
  return dot != std::string_view::npos &&
         contains(extensions, " " + ascii_lower(path.substr(dot + 1)) + " ");
}

bool ends_name(std::string_view rest) {
  return rest.empty() || !(continues_name(rest[0]) ||
                           (rest.size() > 1 && rest[0] == '.' && continues_name(rest[1])));
}

/// A word that looks like a path counts even if it is missing, so that the user learns of that.
std::string path_at_start(std::string_view text, const std::string& folder,
                          const PathCheck& exists) {
  constexpr std::size_t kLongest = 500;
  text = head_bytes(text.substr(0, text.find('\n')), kLongest);
  std::string_view word = text.substr(0, text.find(' '));
  for (std::size_t size = word.empty() ? 0 : text.size(); size > 0; --size) {
    std::string path = folder + std::string(text.substr(0, size));
    if (ends_name(text.substr(size)) && exists(path)) return path;
  }
  word = word.substr(0, word.find_last_not_of(".,;:!?)") + 1);
  const bool is_like_file =
      has_image_extension(word) ||
      has_extension_among(
          word,
          " c cpp csv go h html ipynb java js json log md pdf py rs sh toml ts tsx txt yaml yml ");
  return is_like_file || (contains(word, "/") && contains(word, ".")) ? folder + std::string(word)
                                                                      : "";
}

/// Undoes each way in which a terminal may have written a path.
std::vector<std::string> readings_of(std::string_view written, const std::string& home) {
  constexpr std::string_view kScheme = "file://";
  if (written.starts_with(kScheme)) {
    written.remove_prefix(kScheme.size());
    return {unescape_url(written.substr(std::min(written.find('/'), written.size())))};
  }
  const std::string path =
      written.starts_with('~') ? home + std::string(written.substr(1)) : std::string(written);
  std::string unescaped;
  for (std::size_t at = 0; at < path.size(); ++at)
    unescaped += path[path[at] == '\\' && at + 1 < path.size() ? ++at : at];
  return {path, unescaped, replace_all(path, "'\\''", "'")};
}

/// Returns the image's path, and removes what named it from the text.
std::string take_dropped_image(std::string_view& text, const std::string& home,
                               const PathCheck& exists) {
  constexpr std::size_t kLongest = 2000;
  const std::string_view line = text.substr(0, std::min(text.find('\n'), kLongest));
  for (std::size_t size = 1; size <= line.size(); ++size) {
    const std::string_view written = line.substr(0, size);
    if (!has_image_extension(tail_bytes(written, 5)) || !ends_name(line.substr(size))) continue;
    for (std::string& path : readings_of(written, home)) {
      if (!exists(path)) continue;
      text.remove_prefix(size - 1);
      return std::move(path);
    }
  }
  return "";
}

/// "" if there is none.
std::string file_imported_as(std::string_view word, const fs::path& importer,
                             const PathCheck& exists) {
  fs::path name = word;
  if (importer.extension() == ".py")
    name = replace_all(std::string(word.substr(word.starts_with('.') ? 1 : 0)), ".", "/");
  if (name.empty() || name.is_absolute()) return "";
  name.replace_extension(importer.extension());
  for (const fs::path& candidate : {(importer.parent_path() / name).lexically_normal(), name}) {
    if (exists(candidate)) return candidate;
  }
  return "";
}

constexpr std::size_t kMaxTriedMentions = 1000;
constexpr std::size_t kMaxSearchedBytes = 4000;  // For names without an `@`.

}  // namespace

bool has_image_extension(std::string_view path) {
  return has_extension_among(path, " png jpg jpeg gif webp bmp ");
}

std::vector<std::string> mentioned_paths(std::string_view prompt, const std::string& home,
                                         const PathCheck& exists) {
  std::vector<std::string> paths;
  std::size_t tried = 0;
  for (auto at = prompt.find('@'); at != std::string_view::npos; at = prompt.find('@', at + 1)) {
    if (at > 0 && continues_name(prompt[at - 1])) continue;  // An email address.
    if (++tried > kMaxTriedMentions || paths.size() == kMaxMentions) break;
    const bool is_in_home = prompt.substr(at + 1).starts_with("~/");
    const std::string path = path_at_start(prompt.substr(at + (is_in_home ? 3 : 1)),
                                           is_in_home ? home + "/" : "", exists);
    if (!path.empty() && std::ranges::count(paths, path) == 0) paths.push_back(path);
  }
  return paths;
}

std::vector<std::string> named_paths(std::string_view prompt, const PathCheck& exists) {
  constexpr std::size_t kLongest = 200;
  std::vector<std::string> paths;
  prompt = head_bytes(prompt, kMaxSearchedBytes);
  for (std::size_t at = 0; at < prompt.size(); at += first_character(prompt.substr(at)).size) {
    if (at > 0 && (continues_name(prompt[at - 1]) || prompt[at - 1] == '.')) continue;
    const std::string_view word =
        prompt.substr(at, std::min(prompt.find_first_of(" \n", at) - at, kLongest));
    for (std::size_t size = word.size(); size > 1; --size) {
      const std::string path(word.substr(0, size));
      if (path.find_first_of("./") == std::string::npos ||
          std::isalnum(static_cast<unsigned char>(path.back())) == 0 ||
          !ends_name(word.substr(size)) || !exists(path))
        continue;
      if (std::ranges::count(paths, path) == 0) paths.push_back(path);
      at += size - 1;
      break;
    }
  }
  return paths;
}

std::vector<std::string> code_names(std::string_view prompt) {
  constexpr std::size_t kMaxNames = 3;
  std::string words(head_bytes(prompt, kMaxSearchedBytes));
  std::ranges::replace_if(
      words, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, ' ');
  const auto joins_words = [](unsigned char one, unsigned char next) {
    return std::isalnum(one) != 0 &&
           (next == '_' || (std::islower(one) != 0 && std::isupper(next) != 0));
  };
  std::vector<std::string> names;
  for (const std::string_view word : split(words, ' ')) {
    if (names.size() < kMaxNames && std::ranges::adjacent_find(word, joins_words) != word.end() &&
        std::ranges::count(names, word) == 0)
      names.emplace_back(word);
  }
  return names;
}

std::vector<std::string> imported_paths(const fs::path& path, std::string_view source,
                                        const PathCheck& exists) {
  std::vector<std::string> paths;
  for (const std::string_view line : split(source, '\n')) {
    if (!contains(line, "import ") && !contains(line, "require")) continue;
    std::string words(line);
    std::ranges::replace_if(
        words, [](char c) { return !continues_name(c) && c != '.'; }, ' ');
    for (const std::string_view word : split(words, ' ')) {
      const std::string found = file_imported_as(word, path, exists);
      if (!found.empty() && std::ranges::count(paths, found) == 0) paths.push_back(found);
    }
  }
  return paths;
}

std::vector<std::string> dropped_images(std::string_view prompt, const std::string& home,
                                        const PathCheck& exists) {
  std::vector<std::string> paths;
  std::size_t tried = 0;
  for (char before = ' ';
       !prompt.empty() && tried < kMaxTriedMentions && paths.size() < kMaxMentions;
       prompt.remove_prefix(1)) {
    const bool starts_path =
        prompt.starts_with('/') || prompt.starts_with("~/") || prompt.starts_with("file://");
    if (starts_path && !continues_name(before) && before != '.' && before != '~') {
      ++tried;
      const std::string path = take_dropped_image(prompt, home, exists);
      if (!path.empty() && std::ranges::count(paths, path) == 0) paths.push_back(path);
    }
    before = prompt.front();
  }
  return paths;
}

}  // namespace tenon
