#include "tenon/sandbox/areas.hpp"

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/os/name_spelling.hpp"
#include "tenon/os/url.hpp"

namespace tenon {
namespace {

bool leads_into(const Area& area, std::string_view path, Workspace::LastLink last) {
  try {
    area.tree().resolve(path, last);
    return true;
  } catch (const Refusal&) {
    return false;
  }
}

}  // namespace

Areas::Areas(const Workspace& workspace, AreaOptions options)
    : options_(std::move(options)), root_(workspace.root()) {
  for (const Workspace* tree : options_.added) folders_.push_back(make_area(*tree, Access::write));
  folders_.push_back(make_area(workspace, Access::write));
  std::vector<fs::path> readable = options_.readable;
  if (options_.repository) readable.push_back(options_.repository->top);
  std::ranges::sort(readable);
  for (const fs::path& folder : readable) {
    if (std::ranges::none_of(folders_,
                             [&](const Area& area) { return is_beneath(folder, area.root()); }))
      folders_.push_back(make_area(trees_.emplace_back(folder), Access::read));
  }
  const auto rank = [this](const Area& area) {
    return area.root() == root_ ? SIZE_MAX : area.root().native().size();
  };
  folders_.sort([&](const Area& one, const Area& other) { return rank(one) > rank(other); });
}

Area Areas::make_area(const Workspace& tree, Access access) const {
  GuardOptions guards = options_.guards;
  if (tree.root() != root_) {
    const fs::path top = options_.repository ? options_.repository->top : root_;
    guards.name_of = [start = tree.root(), top, root = root_](const InsidePath& path) {
      const fs::path whole = path.text == "." ? start : start / path.text;
      return (is_beneath(whole, top) ? whole.lexically_relative(root) : whole).string();
    };
  }
  return {{tree, std::move(guards)}, access};
}

const Area& Areas::scratch() const {
  const std::lock_guard lock(mutex_);
  if (scratch_) return *scratch_;
  const fs::path parent = real_path(value_of(options_.guards.environment, "TMPDIR"));
  temporary_.emplace((parent.empty() || is_exposed(parent) ? fs::canonical("/tmp") : parent) /
                     "tenon-tmp-");
  GuardOptions guards{.hides_secrets = false};
  guards.name_of = [this](const InsidePath& path) {
    const fs::path start = options_.has_private_tmp() ? "/tmp" : temporary_->path();
    return (path.text == "." ? start : start / path.text).string();
  };
  return scratch_.emplace(
      Area{{trees_.emplace_back(temporary_->path()), std::move(guards)}, Access::write});
}

const Area* Areas::outputs_area(const fs::path& path) const {
  if (options_.outputs.empty() || path.parent_path() != options_.outputs ||
      !fs::is_directory(options_.outputs))
    return nullptr;
  const std::lock_guard lock(mutex_);
  if (!outputs_)
    outputs_.emplace(
        Area{{trees_.emplace_back(options_.outputs), {.hides_secrets = false}}, Access::read});
  return &*outputs_;
}

bool Areas::is_exposed(const fs::path& path) const {
  return std::ranges::any_of(folders_, [&](const Area& area) {
    return area.access == Access::write && passes_through(path, area.root());
  });
}

/// A name that the machine's own /tmp has is not taken for a new file of the commands: the model
/// would believe that it had written there.
std::optional<fs::path> Areas::in_scratch(const fs::path& path) const {
  const fs::path plain = without_final_slashes(path.lexically_normal());
  if (std::lock_guard lock(mutex_); temporary_ && is_beneath(plain, temporary_->path()))
    return plain;
  if (!is_beneath(plain, "/tmp") || !options_.has_private_tmp()) return std::nullopt;
  const fs::path inside = plain.lexically_relative("/tmp");
  const fs::path top = *inside.begin();
  const auto holds = [&](const fs::path& mounted) { return is_beneath(mounted, "/tmp" / top); };
  if (holds(options_.outputs) || std::ranges::any_of(folders_, holds, &Area::root))
    return std::nullopt;
  if (path_exists("/tmp" / top) && !path_exists(temporary() / top)) return std::nullopt;
  return temporary() / inside;
}

std::pair<const Area*, std::string> Areas::route_exactly(std::string_view path,
                                                         Workspace::LastLink last) const {
  if (const Area* outputs = path.starts_with('/') ? outputs_area(path) : nullptr)
    return {outputs, std::string(path)};
  if (leads_into(workspace(), path, last)) return {&workspace(), std::string(path)};
  const bool is_in_home = path == "~" || path.starts_with("~/");
  const std::string whole =
      is_in_home ? value_of(options_.guards.environment, "HOME") + std::string(path.substr(1))
                 : (root_ / path).string();
  for (const Area& area : folders_) {
    if (leads_into(area, whole, last)) return {&area, whole};
  }
  if (const auto inside = path.starts_with('/') ? in_scratch(path) : std::nullopt;
      inside && leads_into(scratch(), inside->native(), last))
    return {&scratch(), *inside};
  if (everywhere_) return {&*everywhere_, whole};
  return {&workspace(), std::string(path)};  // It will refuse.
}

std::pair<const Area*, std::string> Areas::route(std::string_view path,
                                                 Workspace::LastLink last) const {
  auto found = route_exactly(path, last);
  if (!has_other_spellings(path)) return found;
  try {
    const Workspace& tree = found.first->tree();
    const InsidePath given = tree.resolve(found.second, last);
    const std::string real = tree.status(given) ? given.text : with_real_spelling(tree, given);
    if (real != given.text) return route_exactly((tree.root() / real).native(), last);
  } catch (const std::runtime_error&) {  // The caller meets the same error.
  }
  return found;
}

Place Areas::locate(std::string_view path, Workspace::LastLink last) const {
  const auto [area, spelling] = route(path, last);
  return {area, area->tree().resolve(spelling, last)};
}

/// A file may repeat a value from a `.env` that no command has made tenon look at yet.
void Areas::learn_secrets_near(const Place& place) const {
  std::vector<Place> folders;
  for (const Area& area : folders_) folders.push_back({&area, {"."}});
  for (InsidePath above = place.path.parent(); above.text != "."; above = above.parent())
    folders.push_back({place.area, above});
  const std::lock_guard lock(learning_);
  for (const Place& folder : folders) {
    if (!learned_.emplace(folder.area, folder.path.text).second) continue;
    for (const char* name : {".env", ".env.local", ".env.development", ".env.production"}) {
      if (path_exists(folder.tree().root() / folder.path.text / name))
        folder.area->paths.is_hidden(folder.path / name);
    }
  }
}

Place Areas::for_reading(std::string_view path) const {
  const auto [area, spelling] = route(path);
  Place place{area, area->paths.for_reading(spelling)};
  learn_secrets_near(place);
  return place;
}

Place Areas::for_writing(std::string_view path) const {
  const auto [area, spelling] = route(path);
  if (area->access != Access::write)
    throw Refusal(
        fmt::format("{} is outside the workspace, so it can only be read. The user can make a "
                    "folder writable with --add-dir.",
                    path));
  Place place{area, area->paths.for_writing(spelling)};
  learn_secrets_near(place);  // A preview shows the lines around a change.
  return place;
}

void Areas::open_everywhere(bool is_open) {
  everywhere_.reset();
  if (!is_open) return;
  const auto root = std::ranges::find(trees_, fs::path("/"), &Workspace::root);
  everywhere_.emplace(
      make_area(root == trees_.end() ? trees_.emplace_back("/") : *root, Access::read));
}

}  // namespace tenon
