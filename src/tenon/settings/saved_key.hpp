// The key that the user has pasted. It lies among tenon's state, which no tool or command can
// reach.
#pragma once

#include <optional>

#include "tenon/settings/folders.hpp"

namespace tenon {

/// A plain value.
struct SavedKey {
  std::string provider;
  std::string base_url;  ///< The key is sent nowhere else.
  std::string key;
};

fs::path saved_key_file(const Folders& folders);

/// Throws Error if the file is damaged, or is from a later version.
std::optional<SavedKey> read_saved_key(const Folders& folders);

/// Only its owner can read the file. Throws std::system_error.
void save_key(const Folders& folders, const SavedKey& saved);

}  // namespace tenon
