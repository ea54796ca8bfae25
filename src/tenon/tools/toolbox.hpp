#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tenon/os/environment.hpp"
#include "tenon/os/workspace.hpp"

namespace tenon {

/// Room that a tool leaves in its result for the notices that follow the content.
inline constexpr std::size_t kNoticeRoom = 400;

/// What the built-in tools work with. They borrow it, so it must outlive them, as its own referents
/// must outlive it.
struct Toolbox {
  const Workspace& workspace;
  Environment environment;                 ///< For commands.
  std::string encoding = {};               ///< For files with no BOM; empty for UTF-8.
  std::vector<std::string> commands = {};  ///< If any: the only programs that may run.

  std::string encoding_for(const std::optional<std::string>& argument) const {
    return argument && !argument->empty() ? *argument : encoding;
  }
};

}  // namespace tenon
