#pragma once

#include "tenon/core/json.hpp"

namespace tenon {

/// Validates arguments against a schema that is only known at run time. Checks the arguments' names
/// and the keywords `type`, `enum`, `items`, `anyOf`, `oneOf` and `additionalProperties`. Converts
/// 3.0 to 3 where an integer is expected. Throws ToolError.
void check_arguments(const Json& schema, Json& arguments);

}  // namespace tenon
