#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tenon/os/environment.hpp"

namespace tenon {

/// Returns tenon's own variables, and those in `more_names`, from the text of a `.env` file. Other
/// lines belong to other programs and are ignored, even if they are malformed. `${NAME}` is looked
/// up in `environment`, then in earlier lines. Does no I/O. Throws Error with `file` and the line.
Environment parse_dotenv(std::string_view text, const std::string& file,
                         const Environment& environment,
                         const std::vector<std::string>& more_names = {});

}  // namespace tenon
