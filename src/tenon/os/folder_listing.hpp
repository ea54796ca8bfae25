#pragma once

#include <string>
#include <vector>

#include "tenon/os/fd.hpp"

namespace tenon {

/// The names and kinds of a folder's entries, sorted by name. It is compact, because one is kept
/// for each folder of a large tree. A plain value.
class FolderListing {
 public:
  /// `folder` is as for `read_folder`. Throws std::system_error.
  explicit FolderListing(const Fd& folder);

  std::size_t size() const { return starts_.size(); }
  void for_each(const EntryVisitor& visit) const;

 private:
  std::string packed_;                 ///< For each entry, a byte for its kind, its name and a NUL.
  std::vector<std::uint32_t> starts_;  ///< Of the names, in their order.
};

}  // namespace tenon
