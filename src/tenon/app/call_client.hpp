#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tenon/os/environment.hpp"

namespace tenon {

/// If this process is `tenon call` inside a command, passes the call to the running session, prints
/// the result, and returns the exit code. `words` are the program's arguments. Flags are ignored,
/// so that a command can give itself no rights.
std::optional<int> run_as_inner_call(const std::vector<std::string>& words,
                                     const Environment& environment);

/// For JSON on standard input, which is UTF-8 unless it has a BOM. Throws Error if it is not.
std::string decode_arguments(std::string_view bytes);

/// Does nothing. A call to it links the client into a program, where it takes control before `main`
/// if a command starts that program as `tenon`.
void link_call_client();

}  // namespace tenon
