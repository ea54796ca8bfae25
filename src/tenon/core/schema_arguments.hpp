// Repairs and checks a call's arguments against a JSON Schema. Pure.
#pragma once

#include <string>
#include <vector>

#include "tenon/core/json.hpp"

namespace tenon {

/// Where `schema` does not allow a string, converts a string to the number, boolean, list or object
/// that it contains. Removes an optional argument that is null. Other mistakes are left for the
/// tool to reject. Returns one sentence for each change.
std::vector<std::string> repair_arguments(const Json& schema, Json& arguments);

/// Validates arguments against a schema that is only known at run time. Checks the arguments' names
/// and the keywords `type`, `enum`, `items`, `anyOf`, `oneOf` and `additionalProperties`. Converts
/// 3.0 to 3 where an integer is expected. Throws ToolError.
void check_arguments(const Json& schema, Json& arguments);

}  // namespace tenon
