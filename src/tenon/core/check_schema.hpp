#pragma once

#include "tenon/core/json.hpp"

namespace tenon {

/// For a tool whose schema is data: checks the arguments' names and the keywords `type`, `enum`,
/// `items`, `anyOf` and `additionalProperties`, and makes 3.0 an integer where one is wanted.
/// Throws ToolError.
void check_arguments(const Json& schema, Json& arguments);

}  // namespace tenon
