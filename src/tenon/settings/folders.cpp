#include "tenon/settings/folders.hpp"

#include "tenon/core/make_error.hpp"
#include "tenon/os/sha256.hpp"

namespace tenon {
namespace {

fs::path home_folder(const Environment& environment) {
  const std::string home = value_of(environment, "HOME");
  if (home.starts_with('/')) return home;
  if (const std::string listed = home_of_user(); !listed.empty()) return listed;
  throw config_error("HOME is not set. Set it to a folder that you can write to.");
}

}  // namespace

Folders Folders::of(const Environment& environment) {
  const auto folder = [&](std::string_view variable, std::string_view under_home) {
    const std::string set = value_of(environment, variable);
    return (set.starts_with('/') ? fs::path(set) : home_folder(environment) / under_home) / "tenon";
  };
  return {folder("XDG_CONFIG_HOME", ".config"), folder("XDG_STATE_HOME", ".local/state"),
          folder("XDG_CACHE_HOME", ".cache")};
}

fs::path Folders::of_workspace(const fs::path& root) const {
  return workspaces() / sha256(root.native()).substr(0, 16);
}

std::string expand_home(const std::string& path, const Environment& environment) {
  if (path != "~" && !path.starts_with("~/")) return path;
  return home_folder(environment).string() + path.substr(1);
}

}  // namespace tenon
