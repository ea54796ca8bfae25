#include "tenon/os/folder_listing.hpp"

#include <algorithm>
#include <cstring>

namespace tenon {

FolderListing::FolderListing(const Fd& folder) {
  read_folder(folder, [this](std::string_view name, FileKind kind) {
    packed_.push_back(static_cast<char>(kind));
    starts_.push_back(static_cast<std::uint32_t>(packed_.size()));
    packed_.append(name).push_back('\0');
  });
  std::ranges::sort(starts_, [this](std::uint32_t left, std::uint32_t right) {
    return std::strcmp(&packed_[left], &packed_[right]) < 0;
  });
}

void FolderListing::for_each(const EntryVisitor& visit) const {
  for (const std::uint32_t start : starts_)
    visit(&packed_[start], static_cast<FileKind>(packed_[start - 1]));
}

}  // namespace tenon
