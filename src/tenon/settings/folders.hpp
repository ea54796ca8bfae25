#pragma once

#include "tenon/os/environment.hpp"
#include "tenon/os/files.hpp"

namespace tenon {

/// tenon's own folders, by the XDG conventions. They may not exist yet. A plain value.
struct Folders {
  fs::path config;
  fs::path state;
  fs::path cache;

  static Folders of(const Environment& environment);

  std::vector<fs::path> all() const { return {config, state, cache}; }

  fs::path workspaces() const { return state / "workspaces"; }
  /// For the state that belongs to one workspace.
  fs::path of_workspace(const fs::path& root) const;

  fs::path model_store() const { return cache / "ollama"; }
  fs::path engines() const { return cache / "engines"; }
};

/// Replaces a leading `~` with the home folder. Throws Error if there is none.
std::string expand_home(const std::string& path, const Environment& environment);

}  // namespace tenon
