// Which schemas can be checked. Pure.
#pragma once

#include "tenon/core/json.hpp"

namespace tenon {

/// Throws Error unless each keyword is known and has a value of the right form, each `$ref` leads
/// to a schema in `root`, and none leads back to itself for the same value.
void require_checkable(const Json& root);

/// Where the `$ref` of `schema` leads, or null.
const Json* referenced_schema(const Json& root, const Json& schema);

}  // namespace tenon
