#include "tenon/sandbox/private_home.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "tenon/core/text.hpp"
#include "tenon/os/entry_editor.hpp"
#include "tenon/os/replace_file.hpp"
#include "tenon/sandbox/link_farm.hpp"

namespace tenon {
namespace {

constexpr std::string_view kCopyMark =
    "Copied by tenon from your own settings, without credentials.";

const fs::path& created(const fs::path& folder) {
  make_private_folders(folder);
  ::chmod(folder.c_str(), S_IRWXU);  // A command may have locked itself out.
  return folder;
}

std::string marked_copy(std::string_view name, const std::string& text) {
  if (name.ends_with(".xml")) return text + "\n<!-- " + std::string(kCopyMark) + " -->\n";
  return text + (contains(name, "init.gradle") ? "\n// " : "\n# ") + std::string(kCopyMark) + "\n";
}

/// A link there would make the folder read-only, in which commands keep their own downloads.
bool holds_own_files(const fs::path& name) {
  return std::ranges::any_of(ecosystems(), [&](const Ecosystem& ecosystem) {
    return std::ranges::any_of(words_of(ecosystem.downloads), [&](std::string_view word) {
      const fs::path download = word.substr(0, word.find('='));
      return is_beneath(download, name) || is_beneath(name, download) ||
             matches_glob(download, name);
    });
  });
}

}  // namespace

PrivateHome::PrivateHome(const fs::path& folder, const UsersSetup& setup)
    : setup_(setup), tree_(created(folder)) {
  for (const Ecosystem& ecosystem : ecosystems()) {
    for (const std::string_view name : words_of(ecosystem.settings))
      copy_settings(std::string(name), setup.settings_at(name));
    for (UsersSetup::Download& download : setup.downloads_of(ecosystem)) {
      readable_.add(download.source, Access::read);
      if (download.depth == kReadInPlace)
        gradle_cache_ = download.source.parent_path();
      else if (download.depth == kUnpackedWheels)
        wheels_.emplace(&ecosystem, WheelCache(download.name, download.source));
      else
        unlinked_[&ecosystem].push_back(std::move(download));
    }
  }
  for (const fs::path& path : setup.named_paths()) readable_.add(path, Access::read);
}

void PrivateHome::add_downloads(MountPlan& mounts) const {
  std::ranges::copy(readable_.grants, std::back_inserter(mounts.grants));
  std::ranges::copy(readable_.links, std::back_inserter(mounts.links));
}

void PrivateHome::copy_settings(const std::string& name,
                                const std::optional<std::string>& text) const {
  try {
    const InsidePath path = tree_.resolve(name, Workspace::LastLink::keep);
    const auto status = tree_.status(path);
    const std::string old =
        status && status->is_file() ? read_up_to(tree_.open_file(path).get(), 2'000'000, name) : "";
    if (!text && contains(old, kCopyMark)) EntryEditor(tree_, path).remove_file();
    if (!text || marked_copy(name, *text) == old) return;
    tree_.make_folders(path.parent());
    put_file(tree_, path, marked_copy(name, *text), {0600, ::getuid(), ::getgid()});
  } catch (const std::runtime_error&) {  // A command has put something else there.
  }
}

void PrivateHome::link_grants(const MountPlan& mounts) {
  std::vector<fs::path> paths;
  for (const Grant& grant : mounts.effective_grants()) {
    if (grant.access != Access::none) paths.push_back(grant.path);
  }
  // Last, because a link may lie inside a granted folder, which must become a link as a whole.
  paths.insert(paths.end(), mounts.links.begin(), mounts.links.end());
  for (const fs::path& granted : paths) {
    if (granted == setup_.home() || !is_beneath(granted, setup_.home()) ||
        is_beneath(granted, path().parent_path()))
      continue;
    const fs::path name = granted.lexically_relative(setup_.home());
    const bool is_shared = std::ranges::count(relocations(), name.native(), &Relocation::path) > 0;
    if (linked_.insert(name).second && !is_shared && !holds_own_files(name))
      link_if_missing(tree_, {name}, granted);
  }
}

void PrivateHome::link_downloads(std::string_view command, const fs::path& folder,
                                 const std::stop_token& stop) {
  const auto is_in_use = [&](const Ecosystem& ecosystem) {
    const auto is_there = [&](std::string_view marker) { return path_exists(folder / marker); };
    return is_used_by(ecosystem, command) ||
           std::ranges::any_of(words_of(ecosystem.markers), is_there);
  };
  for (auto& [ecosystem, wheels] : wheels_) {
    if (is_in_use(*ecosystem))
      wheels.mirror_wanted(tree_, is_used_by(*ecosystem, command) ? command : "", folder, stop);
  }
  std::erase_if(unlinked_, [&](const auto& item) {
    const auto& [ecosystem, downloads] = item;
    if (!is_in_use(*ecosystem)) return false;
    for (const UsersSetup::Download& download : downloads)
      mirror_with_links(tree_, {download.name}, download.source, download.depth, stop);
    return true;
  });
}

void PrivateHome::set_variables(Environment& environment, const Areas& areas) const {
  environment["HOME"] = path();
  for (const auto& [variable, name] : relocations()) {
    const auto found = environment.find(variable);
    if (found != environment.end() && found->second.starts_with('/') &&
        found->second != "/dev/null" && !areas.is_exposed(found->second))
      found->second = path() / name;
  }
  environment["UV_LINK_MODE"] = "copy";  // A link in a project must not lead into this folder.
  // Java takes the home folder from the user database.
  if (contains(path().native(), " "))  // Maven's script splits its options at every space.
    environment["JDK_JAVA_OPTIONS"] += " \"-Duser.home=" + path().string() + "\"";
  else
    environment["MAVEN_OPTS"] += " -Duser.home=" + path().string();
  environment.try_emplace("GRADLE_USER_HOME", path() / ".gradle");
  if (!gradle_cache_.empty()) environment.try_emplace("GRADLE_RO_DEP_CACHE", gradle_cache_);
}

}  // namespace tenon
