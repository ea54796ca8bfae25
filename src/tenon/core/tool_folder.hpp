#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace tenon {

/// A folder of the user's tools, as it was when it was read and trusted. Tools run from these
/// bytes, because the folder may have changed since. A plain value.
struct ToolFolder {
  std::filesystem::path path;
  std::map<std::string, std::string> files = {};  ///< By path inside the folder.
};

}  // namespace tenon
