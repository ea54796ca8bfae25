// Environment variables as a value, so that nothing else reads the process's own.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace tenon {

using Environment = std::map<std::string, std::string, std::less<>>;

Environment current_environment();

/// Empty if unset.
std::string value_of(const Environment& environment, std::string_view name);

/// Returns the user's home folder from the user database, or "" if it has no entry.
std::string home_of_user();

bool is_superuser();

/// Replaces each `${NAME}` and `${NAME:-default}`. Throws Error, naming `origin`, for one that is
/// unset.
std::string expand_variables(std::string_view text, const Environment& environment,
                             std::string_view origin);

/// Looks in the absolute folders of PATH alone: a relative one could lead into the workspace.
std::optional<std::filesystem::path> find_program(std::string_view name,
                                                  const Environment& environment);

}  // namespace tenon
