#pragma once

#include <string>
#include <string_view>

namespace tenon {

/// A right that a command does not have by default. A plain value.
struct Need {
  enum class Kind { network, git, path };
  Kind kind;
  std::string path = {};  ///< For Kind::path: absolute, with no link in it.

  /// From the name that rules, the model and `Effect::target` use. Any other name is a path.
  static Need named(std::string_view name) {
    if (name == "network") return {Kind::network};
    if (name == "git") return {Kind::git};
    return {Kind::path, std::string(name)};
  }
  std::string name() const {
    if (kind == Kind::path) return path;
    return kind == Kind::network ? "network" : "git";
  }
};

}  // namespace tenon
