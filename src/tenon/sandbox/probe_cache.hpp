#pragma once

#include "tenon/os/files.hpp"

namespace tenon {

/// Remembers that bubblewrap worked, because probing it takes as long as the rest of tenon's start.
/// An entry is valid for one program, user, set of namespaces and boot. A wrong entry makes a
/// command fail, and never lets it run unconfined. No member throws. Not thread-safe.
class ProbeCache {
 public:
  /// With an empty `file`, nothing is remembered.
  ProbeCache(fs::path file, const fs::path& bubblewrap);

  bool is_valid() const;
  void write() const;

 private:
  fs::path file_;
  std::string key_;
};

}  // namespace tenon
