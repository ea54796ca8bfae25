#pragma once

#include "tenon/sandbox/areas.hpp"

namespace tenon {

/// The programs that the portable archive brings, which tenon runs outside the sandbox. If the
/// archive was unpacked inside a writable folder, a command could replace them, so private copies
/// are made before any tool runs. The destructor removes those. Thread-safe.
class BundledPrograms {
 public:
  /// The copies go beneath `own_folder`, which commands can't change. It may be empty.
  BundledPrograms(const Areas& areas, const fs::path& own_folder);

  std::optional<fs::path> find(std::string_view name) const;

  /// Throws ToolError if the archive's folder has gone since the start, as in an update.
  void throw_if_gone() const;

 private:
  fs::path folder_;  ///< Empty if there is no safe one.
  std::optional<TemporaryFolder> copies_;
};

}  // namespace tenon
