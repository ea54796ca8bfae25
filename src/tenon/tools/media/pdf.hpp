#pragma once

#include "tenon/tools/media/document.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon {

inline constexpr std::size_t kMaxPdfBytes = 200'000'000;
inline constexpr std::size_t kDefaultPdfPages = 100;

bool is_pdf(std::string_view start);

/// The text of some pages, through poppler in the sandbox. The first pages that have no text become
/// figures. `pages` is like "3", "2-5", "7-" or "1,4-6", or "" for the first ones. Throws
/// ToolError.
Document read_pdf(ToolEnvironment& env, std::string_view bytes, std::string_view pages,
                  const std::stop_token& stop);

}  // namespace tenon
