#pragma once

#include <string>
#include <string_view>

namespace tenon {

/// The content of a UTF-8 page as Markdown, without scripts, navigation and hidden parts. Links are
/// made absolute. The input may be hostile, so call this only in a Converter. Throws ToolError.
std::string html_to_markdown(std::string_view html, const std::string& url);

}  // namespace tenon
