#pragma once

#include <list>

#include "tenon/sandbox/git_settings.hpp"
#include "tenon/sandbox/guard_finder.hpp"
#include "tenon/sandbox/private_home.hpp"
#include "tenon/sandbox/sandbox_instance.hpp"

namespace tenon {

using Guards = std::vector<Guard>;

/// What one command may do. A plain value.
struct Rights {
  Tier tier;
  std::vector<Need> needs = {};
  bool writes = true;
  bool was_not_asked = false;  ///< It runs only because it seems to change nothing.
  bool is_job = false;
  std::vector<fs::path> readable = {};  ///< tenon itself has chosen these, so no guard applies.
};

/// Works out the mounts and the variables of a command. Borrows the areas. Not thread-safe.
class Planner {
 public:
  /// `environment` is for commands, and `home` is the folder of their private home.
  Planner(const Areas& areas, const Environment& environment, fs::path home);

  /// The system's programs and the toolchains on PATH.
  const MountPlan& programs();
  const UsersSetup& setup() const { return setup_; }
  /// Null if commands have the user's HOME, which they do if a writable folder contains it.
  PrivateHome* home();

  /// As in Sandbox. Returns whether they differ from the last ones.
  bool share_folders(std::vector<fs::path> folders);

  /// For the folders as they are now. Throws ToolError or Interrupted.
  Guards guards(const Rights& rights, const std::stop_token& stop);
  /// Throws Refusal if a need can't be granted.
  InstancePlan plan(const Rights& rights, const Guards& guards);
  Environment environment(const Rights& rights, const Guards& guards);

 private:
  Guards guards_in(const Area& area, GuardFinder& finder, const Rights& rights,
                   const std::stop_token& stop) const;
  Guards secrets_in(const fs::path& folder, const std::stop_token& stop);
  void add_folders(MountPlan& mounts, const Rights& rights);
  void prepare_blanks(Grant& grant, const Rights& rights, const Guards& guards);
  GitSettings::GlobalFile git_settings_file(const Rights& rights, const Guards& guards);

  const Areas& areas_;
  const Environment& environment_;
  std::list<GuardFinder> finders_;  ///< One for each of the user's folders, in their order.
  UsersSetup setup_{areas_};
  GitSettings git_{areas_, areas_.outputs() / "git"};
  fs::path home_folder_;
  std::optional<PrivateHome> home_;
  std::optional<MountPlan> programs_;
  std::vector<fs::path> shared_;
  std::optional<Guards> shared_guards_;  ///< Found once, since commands can't change those folders.
};

}  // namespace tenon
