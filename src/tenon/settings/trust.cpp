#include "tenon/settings/trust.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/json.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/sha256.hpp"

namespace tenon {

namespace {

constexpr int kTrustVersion = 1;

/// Those of Vim, Emacs, nano, Kate, gedit, JetBrains' editors, LibreOffice and the Finder.
bool is_editors_file(const std::string& name) {
  const std::initializer_list<const char*> patterns = {".*.s[a-w][a-z]",
                                                       ".sw[a-z]",
                                                       "*.swp",
                                                       ".*.swpx",
                                                       ".*.swx",
                                                       "*~",
                                                       "4913",
                                                       "#*#",
                                                       ".#*",
                                                       "*.save",
                                                       "*.save.[0-9]",
                                                       "*.kate-swp",
                                                       ".goutputstream-*",
                                                       "*___jb_???___",
                                                       ".~lock.*",
                                                       ".DS_Store",
                                                       "._*"};
  return std::ranges::any_of(patterns,
                             [&](const char* pattern) { return matches_glob(pattern, name); });
}

}  // namespace

TrustSubject TrustSubject::read_folder(const fs::path& folder) {
  TrustSubject subject{folder};
  if (!fs::is_directory(folder)) return subject;
  std::size_t entries = 0;
  std::size_t bytes = 0;
  for (const auto& entry :
       fs::recursive_directory_iterator(folder, fs::directory_options::follow_directory_symlink)) {
    // Python writes these when a tool's file is imported. They are not used, so they need no trust.
    if (entry.path().parent_path().filename() == "__pycache__") continue;
    if (is_editors_file(entry.path().filename())) {
      subject.skipped.push_back(entry.path());
    } else if (auto content = read_small_file(entry.path(), kMaxBytes)) {
      bytes += content->size();
      subject.files[entry.path().lexically_relative(folder)] = std::move(*content);
    }
    if (++entries > kMaxEntries || bytes > kMaxBytes) {
      throw config_error("{} holds more than {} entries or {}. Move packages and data out of it.",
                         folder.string(), kMaxEntries, human_size(kMaxBytes));
    }
  }
  return subject;
}

std::string TrustSubject::digest() const {
  Sha256 hash;
  for (const auto& [name, content] : files) {
    hash.add(fmt::format("{} {} {}", name.size(), content.size(), name));
    hash.add(content);
  }
  return hash.finish();
}

fs::path TrustStore::record(const TrustSubject& subject) const {
  return folder_ / (sha256(subject.path.native()) + ".json");
}

bool TrustStore::trusts(const TrustSubject& subject) const {
  const Json json = json_or_null(read_small_file(record(subject)).value_or(""));
  if (integer_member(json, "version") != kTrustVersion) return false;
  const std::string digest = string_member(json, "sha256");
  if (digest == subject.digest()) return true;
  if (subject.skipped.empty()) return false;
  TrustSubject whole = subject;  // The first release counted these files too.
  for (const fs::path& path : subject.skipped) {
    std::error_code missing;
    if (fs::is_regular_file(path, missing))
      whole.files[path.lexically_relative(subject.path)] = read_or_empty(path);
  }
  if (digest != whole.digest()) return false;
  try {
    remember(subject);
  } catch (const std::system_error&) {  // It is compared in this way again.
  }
  return true;
}

void TrustStore::remember(const TrustSubject& subject) const {
  const Json json = {
      {"version", kTrustVersion}, {"path", subject.path.string()}, {"sha256", subject.digest()}};
  write_private_file(record(subject), to_text(json) + "\n");
}

}  // namespace tenon
