#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tenon/os/environment.hpp"

namespace tenon {

/// tenon's own variables, and `more_names`, in the text of a `.env`. The rest belongs to other
/// programs, and is passed over however it is written. `${NAME}` comes from `environment` or an
/// earlier line. Pure; throws Error, naming `file` and the line.
Environment parse_dotenv(std::string_view text, const std::string& file,
                         const Environment& environment,
                         const std::vector<std::string>& more_names = {});

}  // namespace tenon
