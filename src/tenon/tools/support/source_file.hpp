#pragma once

#include <filesystem>

namespace tenon {

/// By its extension or name: a program's source, or a script. Pure.
bool is_source_file(const std::filesystem::path& path);

}  // namespace tenon
