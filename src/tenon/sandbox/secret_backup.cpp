#include "tenon/sandbox/secret_backup.hpp"

#include <fmt/format.h>

#include "tenon/core/text.hpp"
#include "tenon/os/replace_file.hpp"
#include "tenon/sandbox/stand_in.hpp"

namespace tenon {
namespace {

std::string content_at(const Place& place) {
  return read_up_to(place.open_file().get(), SecretBackup::kMaxFileBytes, place.path.text);
}

}  // namespace

SecretBackup::SecretBackup(const Areas& areas, const std::vector<Guard>& guards) {
  for (const Guard& guard : guards) {
    if (!guard.grant.content) continue;
    try {
      const Place place = areas.locate(guard.grant.path.native());
      File file{place, status_of(place.open_file().get()), content_at(place)};
      if (file.status.size <= kMaxFileBytes && !contains(file.bytes, kStandInMark))
        files_.push_back(std::move(file));
    } catch (const std::runtime_error&) {  // It is gone, or the command can't reach it either.
    }
  }
}

std::vector<std::string> SecretBackup::restore() const {
  std::vector<std::string> notices;
  for (const auto& [place, status, bytes] : files_) {
    try {
      if (!contains(content_at(place), kStandInMark)) continue;
      put_file(place.tree(), place.path, bytes, {status.mode, status.owner, status.group});
      notices.push_back(fmt::format(
          "The command put a stand-in over {}, so the real file was restored", place.name()));
    } catch (const std::runtime_error&) {  // The command removed it, which undo covers.
    }
  }
  return notices;
}

}  // namespace tenon
