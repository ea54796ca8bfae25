#pragma once

#include <string>
#include <string_view>

namespace tenon {

/// Converts a page to UTF-8 from the charset that its BOM, its `Content-Type` or its own markup
/// declares, in that order. The default is UTF-8. Pure.
std::string decode_page(std::string_view bytes, std::string_view content_type);

}  // namespace tenon
