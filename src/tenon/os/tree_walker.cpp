#include "tenon/os/tree_walker.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "tenon/core/error.hpp"

namespace tenon {

void TreeWalker::walk(const InsidePath& folder, Step step) {
  throw_if_stopped(stop_);
  if (step == Step::next || is_finished()) return;
  if (step == Step::skip_folder) return on_skipped(folder, {});
  // A subfolder waits for its turn, because "a.c" sorts between "a" and "a/b".
  std::vector<std::pair<std::string, Step>> waiting;
  const auto walk_last = [&] {
    walk(folder / waiting.back().first, waiting.back().second);
    waiting.pop_back();
  };
  for (const Entry& entry : sorted_entries(folder)) {
    while (!waiting.empty() && waiting.back().first + "/" < entry.name) walk_last();
    if (is_finished()) return;
    if (const Step next = visit(folder, entry); next != Step::next)
      waiting.emplace_back(entry.name, next);
  }
  while (!waiting.empty()) walk_last();
}

std::vector<TreeWalker::Entry> TreeWalker::sorted_entries(const InsidePath& folder) {
  if (std::optional<std::vector<Entry>> known = known_entries(folder)) return std::move(*known);
  std::vector<Entry> entries;
  try {
    const Fd& fd = open(folder);
    if (::faccessat(fd.get(), ".", R_OK | X_OK, 0) != 0) throw_errno(folder.text);
    if (watch_ != nullptr && needs_watch(folder)) watch_->add(folder, fd);
    entries = list(folder, fd);
  } catch (const std::system_error& error) {
    on_skipped(folder, error.code());
  } catch (const Refusal&) {
    on_skipped(folder, std::make_error_code(std::errc::too_many_symbolic_link_levels));
  }
  std::ranges::sort(entries, {}, &Entry::name);
  return entries;
}

std::vector<TreeWalker::Entry> TreeWalker::list(const InsidePath& /*path*/, const Fd& folder) {
  std::vector<Entry> entries;
  list_folder(folder.get(), [&](std::string_view name, FileKind kind) {
    entries.push_back({std::string(name), kind});
  });
  return entries;
}

const Fd& TreeWalker::open(const InsidePath& folder) {
  if (open_path_ != folder.text) {
    open_folder_ = workspace_.open(folder, O_PATH | O_NOFOLLOW | O_DIRECTORY);
    open_path_ = folder.text;
  }
  return open_folder_;
}

std::optional<FileStatus> TreeWalker::status_of_entry(const InsidePath& folder,
                                                      const Entry& entry) {
  if (entry.status) return entry.status;
  try {
    return status_at(open(folder).get(), entry.name);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

}  // namespace tenon
