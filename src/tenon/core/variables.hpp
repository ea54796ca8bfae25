#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace tenon {

/// Returns a variable's value, or "" if it is not set. `has_default` tells whether the reference
/// has a default, so that the function can throw for a missing variable that has none.
using VariableLookup = std::function<std::string(std::string_view name, bool has_default)>;

/// Replaces each `${NAME}` and `${NAME:-default}`. The default is used if the value is empty.
/// Inserted text is not expanded again.
std::string substitute_variables(std::string_view text, const VariableLookup& look_up);

}  // namespace tenon
