#pragma once

#include <string>
#include <vector>

#include "tenon/core/json.hpp"

namespace tenon {

/// Reads what was sent as a string, where `schema` takes no string, as the number, boolean, list or
/// object that it spells; and drops a null for an optional argument. Leaves all else for the tool
/// to refuse. Returns a sentence for each change.
std::vector<std::string> repair_arguments(const Json& schema, Json& arguments);

}  // namespace tenon
