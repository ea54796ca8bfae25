// Models use the names that other agents have taught them. Names are compared without letter case,
// `_` and `-`, and a tool can declare more. Pure.
#pragma once

#include "tenon/core/tool.hpp"

namespace tenon {

/// Whether `name` is another spelling of the tool's name, or of one of its aliases.
bool answers_to(const Tool& tool, std::string_view name);

/// Gives each argument its real name, if it has exactly one meaning, and removes a remark for
/// people such as `description`. Returns a note on each change.
std::vector<std::string> resolve_argument_aliases(const Tool& tool, Json& arguments);

/// Whether the schema allows no arguments other than its `properties`.
bool names_all_arguments(const Json& schema);

}  // namespace tenon
