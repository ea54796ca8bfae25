#include "tenon/store/undo/indexer.hpp"

#include "tenon/core/error.hpp"

namespace tenon {
namespace {

bool has_ancestor(InsidePath path, const std::function<bool(const std::string&)>& matches) {
  while (path.text != ".") {
    path = path.parent();
    if (matches(path.text)) return true;
  }
  return false;
}

bool is_unchanged(const Index& index, const std::string& path, const Scan::Item& item) {
  const auto known = index.find(path);
  return known != index.end() && !item.stamp.empty() && known->second.stamp == item.stamp;
}

std::size_t bytes_to_read(const Index& index, const Scan& scan) {
  std::size_t bytes = 0;
  for (const auto& [path, item] : scan.items)
    bytes += is_unchanged(index, path, item) ? 0 : item.size;
  return bytes;
}

}  // namespace

bool Indexer::refresh(const InsidePath& scope, const Author& author, Reach reach,
                      const std::stop_token& stop) const {
  constexpr std::size_t kWorthProgress = 50'000'000;
  const Index index = store.index(scope);
  const Scan found = scan_tree(workspace, scope, index, own, reach, stop);
  if (reach == Reach::everything && found.is_too_large()) return false;

  // What turns up in a folder that was not looked into before may have been there all along.
  const auto was_unseen = [&](const std::string& folder) {
    const auto known = index.find(folder);
    return known != index.end() && known->second.state.kind == FileState::Kind::unstored_folder;
  };
  const auto note = [&](const InsidePath& path, const IndexEntry& now, std::int64_t time) {
    const auto known = index.find(path.text);
    const FileState before = known == index.end() ? FileState() : known->second.state;
    store.set_index(path, now);
    const bool uncovered = was_unseen(path.text) && now.state.kind == FileState::Kind::folder;
    if (before.is_same(now.state) || uncovered ||
        (!before.exists() && has_ancestor(path, was_unseen)))
      return;
    const auto [task, shared] = author({path, before, now.state}, time);
    if (task != 0) store.add_change(task, {path, before, now.state, shared});
  };

  const std::size_t total = bytes_to_read(index, found);
  ProgressMeter meter(emit, "Saving the workspace, for undo", total < kWorthProgress ? 0 : total);
  std::size_t done = 0;
  for (const auto& [path, item] : found.items) {
    if (is_unchanged(index, path, item)) continue;
    throw_if_stopped(stop);
    const Observed now =
        item.unstored.exists() ? Observed{item.unstored} : observe(workspace, {path});
    if (now.state.kind == FileState::Kind::file || now.state.kind == FileState::Kind::link) {
      store.add_content(now.state.digest, now.content);
    }
    note({path}, {now.state, item.stamp}, item.changed);
    meter.reach(done += item.size);
  }
  const auto is_unseen = [&](const std::string& folder) { return found.unseen.contains(folder); };
  for (const auto& [path, entry] : index) {
    if (!found.items.contains(path) && !has_ancestor({path}, is_unseen)) note({path}, {}, 0);
  }
  return true;
}

}  // namespace tenon
