#pragma once

#include <set>

#include "tenon/os/files.hpp"

namespace tenon {

/// The files that processes had locked, or open for writing, when this was constructed. Of other
/// users' processes, it sees only the locks. A plain value.
class OpenFiles {
 public:
  OpenFiles();
  bool has(const fs::path& path) const;

 private:
  std::set<std::pair<std::uint64_t, std::uint64_t>> files_;  ///< By device and inode.
};

/// Whether any process has the file open for writing. False if the kernel will not say.
bool has_writer(const Fd& opened_for_reading);

}  // namespace tenon
