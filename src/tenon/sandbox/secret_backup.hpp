#pragma once

#include "tenon/sandbox/areas.hpp"
#include "tenon/sandbox/protection.hpp"

namespace tenon {

/// A command that may write a hidden file can copy an earlier stand-in over the real file. This
/// keeps the real content in memory during the command, and puts it back. Borrows the areas.
class SecretBackup {
 public:
  static constexpr std::size_t kMaxFileBytes = 1'000'000;

  SecretBackup(const Areas& areas, const std::vector<Guard>& guards);

  /// Returns a notice for each file that it restored.
  std::vector<std::string> restore() const;

 private:
  struct File {
    Place place;
    FileStatus status;
    std::string bytes;
  };
  std::vector<File> files_;
};

}  // namespace tenon
