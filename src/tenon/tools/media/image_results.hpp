// Puts images into results, in a form that services accept.
#pragma once

#include "tenon/core/interceptor.hpp"

namespace tenon {

inline constexpr std::size_t kMaxImageFileBytes = 50'000'000;

/// Judges by the first bytes, since names are often wrong.
bool is_image(std::string_view start);

/// Scales the image in a process of `helper`, adds it, and returns a notice of its size. Throws
/// ToolError or Interrupted.
std::string add_scaled_image(std::string_view source, std::vector<Image>& images,
                             const std::string& helper, const std::stop_token& stop);

/// Adds both to a call's result.
void attach_image(const Context& context, std::string_view bytes, const std::string& helper);

/// Does the same for the image parts that any tool has attached. A damaged one becomes a notice.
Interceptor image_interceptor(const std::string& helper);

}  // namespace tenon
