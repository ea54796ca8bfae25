#include "tenon/settings/trust.hpp"

#include <fmt/format.h>

#include "tenon/core/json.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/sha256.hpp"

namespace tenon {

constexpr int kTrustVersion = 1;

TrustSubject TrustSubject::read_folder(const fs::path& folder) {
  TrustSubject subject{folder};
  if (!fs::is_directory(folder)) return subject;
  std::size_t entries = 0;
  std::size_t bytes = 0;
  for (const auto& entry :
       fs::recursive_directory_iterator(folder, fs::directory_options::follow_directory_symlink)) {
    // Python writes these when a tool's file is imported. They are not used, so they need no trust.
    if (entry.path().parent_path().filename() == "__pycache__") continue;
    if (auto content = read_small_file(entry.path(), kMaxBytes)) {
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
  return integer_member(json, "version") == kTrustVersion &&
         string_member(json, "sha256") == subject.digest();
}

void TrustStore::remember(const TrustSubject& subject) const {
  const Json json = {
      {"version", kTrustVersion}, {"path", subject.path.string()}, {"sha256", subject.digest()}};
  write_private_file(record(subject), to_text(json) + "\n");
}

}  // namespace tenon
