// Settings that come with a folder apply only after the user has trusted their exact content.
#pragma once

#include <map>
#include <string>

#include "tenon/os/files.hpp"

namespace tenon {

/// A file or a folder as it was read. Settings are taken from these bytes, never read again, so
/// what was trusted is what is used.
struct TrustSubject {
  static constexpr std::size_t kMaxEntries = 1000;
  static constexpr std::size_t kMaxBytes = 64'000'000;

  fs::path path;
  std::map<std::string, std::string> files = {};  ///< By path inside it; "" for a lone file.
  /// Editors' swap and backup files. They are never used, so they need no trust.
  std::vector<fs::path> skipped = {};

  /// Has no files if the folder is missing. Throws if it exceeds the limits.
  static TrustSubject read_folder(const fs::path& folder);

  std::string digest() const;
};

/// One record for each trusted path, under the state folder. Safe to share between processes.
class TrustStore {
 public:
  explicit TrustStore(const fs::path& state) : folder_(state / "trust") {}

  bool trusts(const TrustSubject& subject) const;
  void remember(const TrustSubject& subject) const;

 private:
  fs::path record(const TrustSubject& subject) const;

  fs::path folder_;
};

}  // namespace tenon
