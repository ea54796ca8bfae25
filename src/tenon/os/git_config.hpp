// The format of git's settings files. Pure.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tenon {

struct GitSetting {
  std::string section;  ///< In lower case, like the key.
  std::string key;
  std::optional<std::string> value;  ///< A key without a value means true.
  std::string subsection = {};

  std::string name() const { return section + "." + key; }
  bool is_include() const { return name() == "include.path" || name() == "includeif.path"; }
};

/// Skips what is malformed.
std::vector<GitSetting> parse_git_config(std::string_view text);

std::string git_config_text(const std::vector<GitSetting>& settings);

}  // namespace tenon
