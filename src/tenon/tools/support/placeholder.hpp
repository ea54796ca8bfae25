#pragma once

#include <string_view>

namespace tenon {

/// Whether a trimmed line says only that text was left out, in English or Chinese, as in
/// "// ... rest unchanged". An ordinary comment has words of its own, and so does not count. Pure.
bool is_placeholder(std::string_view line);

}  // namespace tenon
