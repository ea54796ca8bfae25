#include "tenon/store/undo/change_detector.hpp"

#include <algorithm>

namespace tenon {

Scan ChangeDetector::scan(const InsidePath& scope, Coverage coverage, const std::stop_token& stop) {
  if (scope.text != "." || coverage != Coverage::everything) {
    ScanPlan plan = plan_;
    plan.coverage = coverage;
    plan.skips_rebuildable = scope.text == ".";
    return scan_tree(plan, {scope}, stop);
  }
  const bool is_reported = read_watch();
  is_current_ = false;  // Until the scan succeeds.
  std::optional<Scan> scan =
      is_reported && !needs_full_scan_ ? scan_dirty_paths(stop) : std::nullopt;
  was_incremental_ = scan.has_value();
  if (!scan) {
    scan = scan_all(stop);
    for (Scan::Item& item : scan->candidates) {
      item.was_unreported = is_reported && !item.path.is_within_any(dirty_);
    }
  }
  remember(*scan);
  return std::move(*scan);
}

/// Returns false if the set of dirty paths may be incomplete.
bool ChangeDetector::read_watch() {
  const std::optional<TreeWatch::Changes> changes = watch_.take();
  if (!changes || !is_current_) return false;
  for (const auto& [path, is_folder] : *changes) dirty_.insert(path);
  for (const auto& [path, inode] : unwatchable_) dirty_.insert(path);
  return true;
}

/// Returns nothing if a full scan is needed.
std::optional<Scan> ChangeDetector::scan_dirty_paths(const std::stop_token& stop) {
  if (dirty_.size() > kMaxDirtyPaths) return std::nullopt;
  std::vector<InsidePath> scopes;
  for (const std::string& path : dirty_) {
    if (!InsidePath{path}.parent().is_within_any(dirty_)) scopes.push_back({path});
  }
  ScanPlan plan = plan_;
  plan.watch = &watch_;
  Scan scan;
  try {
    scan = scan_tree(plan, scopes, stop);
  } catch (const std::system_error&) {  // A dirty path is in a folder that became unreadable.
    return std::nullopt;
  }
  max_entries_ += scan.candidates.size();
  for (const Scan::Item& item : scan.candidates) max_bytes_ += item.size;
  const bool may_be_too_large =
      scan.is_too_large() || max_entries_ > Scan::kMaxEntries || max_bytes_ > Scan::kMaxBytes;
  // A new hard link changes a file whose other name could be anywhere.
  const bool has_new_link = !std::ranges::includes(unwatchable_, scan.unwatchable);
  return may_be_too_large || has_new_link ? std::nullopt : std::optional(std::move(scan));
}

Scan ChangeDetector::scan_all(const std::stop_token& stop) {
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
  needs_full_scan_ = false;
  max_entries_ = scan.entries;
  max_bytes_ = scan.bytes;
  return scan;
}

/// A path that differs stays dirty until a scan finds it in the index. So it does not matter
/// whether the caller stores this scan.
void ChangeDetector::remember(const Scan& scan) {
  dirty_.clear();
  unwatchable_ = scan.unwatchable;
  is_current_ =
      watch_.is_active() && scan.candidates.size() + scan.missing.size() <= kMaxDirtyPaths;
  if (!is_current_) return;
  for (const Scan::Item& item : scan.candidates) dirty_.insert(item.path.text);
  for (const InsidePath& path : scan.missing) dirty_.insert(path.text);
}

}  // namespace tenon
