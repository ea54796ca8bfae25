#pragma once

#include <span>

#include "tenon/os/files.hpp"

namespace tenon {

/// Remembers that bubblewrap worked, because probing it takes as long as the rest of tenon's start.
/// An entry is valid for one program, user, set of namespaces and boot. A wrong entry makes a
/// command fail, and never lets it run unconfined. No member throws. Not thread-safe.
class ProbeCache {
 public:
  /// The entry says that the last of `programs` works, and that those before it do not. With an
  /// empty `file`, nothing is remembered.
  ProbeCache(fs::path file, std::span<const fs::path> programs);

  bool is_valid() const;
  void write() const;

 private:
  fs::path file_;
  std::string key_;
};

}  // namespace tenon
