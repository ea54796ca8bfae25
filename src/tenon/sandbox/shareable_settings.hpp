#pragma once

#include <string>
#include <string_view>

namespace tenon {

/// The text of a settings file without its credentials, and without the proxies and cache folders
/// that commands can't reach.
std::string shareable_settings(std::string_view name, std::string_view text);

}  // namespace tenon
