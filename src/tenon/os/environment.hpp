// Environment variables as a value, so that no other code reads the process's environment.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace tenon {

using Environment = std::map<std::string, std::string, std::less<>>;

Environment current_environment();

/// Returns "" if the variable is not set.
std::string value_of(const Environment& environment, std::string_view name);

/// Returns the user's home folder from the user database, or "" if it has no entry.
std::string home_of_user();

bool is_superuser();

/// Replaces each `${NAME}` and `${NAME:-default}`. Throws Error, naming `origin`, for one that is
/// unset.
std::string expand_variables(std::string_view text, const Environment& environment,
                             std::string_view origin);

/// PATH, or the system's folders if it is not set.
std::string search_path(const Environment& environment);

/// Searches only the absolute folders of PATH, since a relative one could be in the workspace.
std::optional<std::filesystem::path> find_program(
    std::string_view name, const Environment& environment,
    const std::function<bool(const std::filesystem::path&)>& accepts = {});

/// Returns a variable's value, or "" if it is not set. `has_default` tells whether the reference
/// has a default, so that the function can throw for a missing variable that has none.
using VariableLookup = std::function<std::string(std::string_view name, bool has_default)>;

/// Replaces each `${NAME}` and `${NAME:-default}`. The default is used if the value is empty.
/// Inserted text is not expanded again.
std::string substitute_variables(std::string_view text, const VariableLookup& look_up);

}  // namespace tenon
