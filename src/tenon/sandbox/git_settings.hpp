#pragma once

#include <map>

#include "tenon/os/git_config.hpp"
#include "tenon/sandbox/areas.hpp"

namespace tenon {

/// Gives commands the user's git settings, as copies without credentials. Each included file has
/// its own copy, so git itself evaluates `includeIf`. Borrows the areas. Not thread-safe.
class GitSettings {
 public:
  static constexpr std::size_t kMaxFiles = 100;

  /// `folder` must be readable to commands, but not writable.
  GitSettings(const Areas& areas, fs::path folder);

  /// Maps each file that has a stand-in to whether git tracks it.
  using StandIns = std::map<fs::path, bool>;

  struct GlobalFile {
    fs::path path;  ///< For GIT_CONFIG_GLOBAL.
    /// False if the user's attributes are in a writable folder, so that tenon can't add to them.
    bool filters_stand_ins = false;
  };

  /// With it, git ignores the untracked stand-ins, and refuses to add them. For a tracked one, it
  /// keeps the content that it has. Throws std::system_error.
  GlobalFile global_file(const StandIns& stand_ins);

  /// The folders of hooks and templates that the settings name. Valid after `global_file`.
  const std::set<fs::path>& named_folders() const { return named_folders_; }

  /// A repository's own settings may include `~/NAME`. Returns those names, each with a text that
  /// has only the user's identity from that file.
  std::map<std::string, std::string> included_from_home() const;

 private:
  std::vector<GitSetting> copy_settings(const fs::path& file);
  std::vector<GitSetting> repository_includes() const;
  std::vector<GitSetting> identity_includes() const;
  void adapt(GitSetting& setting, const fs::path& file);
  fs::path copy_with_additions(const std::string& key, const fs::path& file);
  fs::path expanded(const std::string& value) const;
  fs::path store(const std::string& text) const;

  const Areas& areas_;
  const Environment& environment_ = areas_.workspace().paths.options().environment;
  fs::path folder_;
  fs::path home_ = value_of(environment_, "HOME");
  std::map<std::string, std::string> additions_;  ///< By the key that names the file.
  std::size_t files_read_ = 0;
  std::set<fs::path> named_folders_;
  bool has_attributes_ = false;  ///< Whether the file that is being made has the additions.
  std::map<StandIns, GlobalFile> made_;
};

}  // namespace tenon
