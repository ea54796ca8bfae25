#pragma once

#include "tenon/core/need.hpp"
#include "tenon/sandbox/areas.hpp"
#include "tenon/sandbox/ecosystems.hpp"

namespace tenon {

/// Finds the user's own settings, downloads and mirrors for each ecosystem. It leaves out whatever
/// a command could change, since that could be made to lead to a secret. Borrows the areas.
/// Thread-safe.
class UsersSetup {
 public:
  struct Download {
    std::string name;  ///< From the home folder.
    fs::path source;
    int depth;
  };

  explicit UsersSetup(const Areas& areas) : areas_(areas) {}

  const fs::path& home() const { return home_; }

  /// The text for commands, or nothing if the user has no such file.
  std::optional<std::string> settings_at(std::string_view name) const;
  std::vector<Download> downloads_of(const Ecosystem& ecosystem) const;
  std::vector<Authority> mirrors_of(const Ecosystem& ecosystem) const;
  /// The files and folders outside that settings and variables name, such as certificates.
  std::vector<fs::path> named_paths() const;

  /// `host`, and with one of a package manager's hosts or mirrors, its others.
  std::vector<Authority> hosts_with(const Authority& host) const;

 private:
  /// Obeys the variables that move it. Empty if it must not be used.
  fs::path path_of(std::string_view name) const;
  bool is_usable(const fs::path& path) const;

  const Areas& areas_;
  const Environment& environment_ = areas_.workspace().paths.options().environment;
  fs::path home_ = real_path(value_of(environment_, "HOME"));
};

/// The host and port of an http or https URL. The port is 0 if it is the usual one.
std::optional<Authority> authority_of(const std::string& url);
bool is_loopback(const Authority& authority);

}  // namespace tenon
