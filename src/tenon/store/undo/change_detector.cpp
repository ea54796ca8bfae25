#include "tenon/store/undo/change_detector.hpp"

#include <algorithm>

namespace tenon {

Scan ChangeDetector::scan(const InsidePath& scope, Reach reach, const std::stop_token& stop) {
  if (scope.text != "." || reach != Reach::everything) {
    ScanPlan plan = plan_;
    plan.reach = reach;
    plan.skips_rebuildable = scope.text == ".";
    return scan_tree(plan, {scope}, stop);
  }
  const bool is_reported = gather_reports();
  is_current_ = false;  // Until the scan has ended well.
  std::optional<Scan> scan = is_reported && !is_doubted_ ? scan_places(stop) : std::nullopt;
  has_trusted_ = scan.has_value();
  if (!scan) {
    scan = scan_whole(stop);
    for (Scan::Item& item : scan->suspects) {
      item.was_unreported = is_reported && !holds_a_place(item.path);
    }
  }
  remember(*scan);
  return std::move(*scan);
}

/// False if the places may not be all.
bool ChangeDetector::gather_reports() {
  const std::optional<TreeWatch::Changes> changes = watch_.take();
  if (!changes || !is_current_) return false;
  for (const auto& [path, is_folder] : *changes) places_.insert(path);
  for (const auto& [path, inode] : unwatchable_) places_.insert(path);
  return true;
}

/// Whether the path is one of the places, or beneath one.
bool ChangeDetector::holds_a_place(InsidePath path) const {
  while (path.text != "." && !places_.contains(path.text)) path = path.parent();
  return path.text != ".";
}

/// Nothing if it takes a whole scan.
std::optional<Scan> ChangeDetector::scan_places(const std::stop_token& stop) {
  if (places_.size() > kMaxPlaces) return std::nullopt;
  std::vector<InsidePath> scopes;
  for (const std::string& place : places_) {
    if (!holds_a_place(InsidePath{place}.parent())) scopes.push_back({place});
  }
  ScanPlan plan = plan_;
  plan.watch = &watch_;
  Scan scan;
  try {
    scan = scan_tree(plan, scopes, stop);
  } catch (const std::system_error&) {  // A place is in a folder that has been closed.
    return std::nullopt;
  }
  most_entries_ += scan.suspects.size();
  for (const Scan::Item& item : scan.suspects) most_bytes_ += item.size;
  const bool may_be_too_large =
      scan.is_too_large() || most_entries_ > Scan::kMaxEntries || most_bytes_ > Scan::kMaxBytes;
  // A new hard link changes a file whose other name could be anywhere.
  const bool has_new_link = !std::ranges::includes(unwatchable_, scan.unwatchable);
  return may_be_too_large || has_new_link ? std::nullopt : std::optional(std::move(scan));
}

Scan ChangeDetector::scan_whole(const std::stop_token& stop) {
  ScanPlan plan = plan_;
  plan.watch = &watch_;
  if (!watch_.is_active()) plan.max_entries = kWorthWatching;
  Scan scan = scan_tree(plan, {{"."}}, stop);
  if (scan.entries > plan.max_entries && !scan.is_too_large()) {
    watch_.start();
    plan.max_entries = Scan::kMaxEntries;
    scan = scan_tree(plan, {{"."}}, stop);
  }
  if (scan.is_too_large()) watch_.stop();
  is_doubted_ = false;
  most_entries_ = scan.entries;
  most_bytes_ = scan.bytes;
  return scan;
}

/// What differs stays a place until a scan finds it in the index. So it does not matter whether
/// this scan is recorded.
void ChangeDetector::remember(const Scan& scan) {
  places_.clear();
  unwatchable_ = scan.unwatchable;
  is_current_ = watch_.is_active() && scan.suspects.size() + scan.missing.size() <= kMaxPlaces;
  if (!is_current_) return;
  for (const Scan::Item& item : scan.suspects) places_.insert(item.path.text);
  for (const InsidePath& path : scan.missing) places_.insert(path.text);
}

}  // namespace tenon
