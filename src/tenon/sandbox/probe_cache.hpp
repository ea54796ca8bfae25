#pragma once

#include "tenon/os/files.hpp"

namespace tenon {

/// Remembers that bubblewrap worked, since trying it takes as long as all the rest of a start. A
/// note holds for one program, user, set of namespaces and boot. A wrong one makes a command fail;
/// it never lets one run unconfined. No member throws. Not thread-safe.
class ProbeCache {
 public:
  /// With an empty `file`, nothing is remembered.
  ProbeCache(fs::path file, const fs::path& bubblewrap);

  bool holds() const;
  void write() const;
  void remove() const;

 private:
  fs::path file_;
  std::string circumstances_;
};

}  // namespace tenon
