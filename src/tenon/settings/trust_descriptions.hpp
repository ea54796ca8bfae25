// What the user sees of a file before they trust it. Keys are never shown. Pure.
#pragma once

#include "tenon/core/json.hpp"
#include "tenon/os/environment.hpp"
#include "tenon/settings/trust.hpp"

namespace tenon {

std::string describe_variables(const Environment& variables, std::string_view file_text);
std::string describe_files(const TrustSubject& folder);
std::string describe_servers(Json servers);

}  // namespace tenon
