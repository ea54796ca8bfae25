#include "tenon/os/read_ahead.hpp"

#include <algorithm>

#include "tenon/os/processors.hpp"

namespace tenon {

std::vector<FolderEntry> ReadAhead::wanted_entries(const InsidePath& path,
                                                   const FolderListing& listing) const {
  std::vector<FolderEntry> entries;
  if (!options_.is_wanted) entries.reserve(listing.size());
  InsidePath child = path / "";  // Used for every entry, to save allocations.
  listing.for_each([&, start = child.text.size()](std::string_view name, FileKind kind) {
    if (options_.is_wanted) {
      child.text.resize(start);
      child.text += name;
      if (!options_.is_wanted(child, kind)) return;
    }
    entries.push_back({std::string(name), kind});
  });
  return entries;
}

std::optional<TreeWatch::Listing> ReadAhead::find_listing(const InsidePath& path) const {
  return was_watching_ ? workspace_.watch().find_listing(path) : std::nullopt;
}

ReadAhead::Folder ReadAhead::list(const InsidePath& path, const Fd& folder) const {
  const auto ticket = was_watching_ ? watch_->prepare(path, folder) : std::nullopt;
  const auto listing = std::make_shared<const FolderListing>(folder);
  if (ticket) workspace_.watch().keep_listing(path, {*ticket, listing});
  return {wanted_entries(path, *listing), ticket};
}

std::optional<ReadAhead::Folder> ReadAhead::read(const InsidePath& path) const {
  try {
    const std::optional<TreeWatch::Listing> known = find_listing(path);
    const Fd fd = workspace_.open_to_list(path);
    Folder folder = known ? from_listing(path, *known) : list(path, fd);
    if (!options_.reads_status) return folder;
    for (FolderEntry& entry : folder.entries) entry.status = status_at(fd.get(), entry.name);
    return folder;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

void ReadAhead::read_first_waiting(std::unique_lock<std::mutex>& lock) {
  const auto job = waiting_.extract(waiting_.begin());
  being_read_.insert(job.key());
  lock.unlock();
  std::optional<Folder> folder = read(job.mapped());
  std::map<std::string, InsidePath> subfolders;
  for (std::size_t i = 0; folder && i < folder->entries.size(); ++i) {
    if (folder->entries[i].kind != FileKind::folder) continue;
    const InsidePath path = job.mapped() / folder->entries[i].name;
    if (options_.will_enter(path)) subfolders.emplace(key_of(path), path);
  }
  lock.lock();
  being_read_.erase(job.key());
  if (job.key() >= position_) {
    waiting_.merge(subfolders);
    entries_ahead_ += folder ? folder->entries.size() : 0;
    ready_.emplace(job.key(), std::move(folder));
  }
  changed_.notify_all();
}

void ReadAhead::drop_skipped() {
  waiting_.erase(waiting_.begin(), waiting_.lower_bound(position_));
  while (!ready_.empty() && ready_.begin()->first < position_) {
    const auto skipped = ready_.extract(ready_.begin());
    entries_ahead_ -= skipped.mapped() ? skipped.mapped()->entries.size() : 0;
  }
}

std::optional<ReadAhead::Folder> ReadAhead::wait_for(const InsidePath& path) {
  constexpr std::size_t kWorthThreads = 8;  // Counts waiting folders.
  std::unique_lock lock(mutex_);
  const bool was_full = entries_ahead_ >= kMaxEntriesAhead;
  position_ = key_of(path);
  drop_skipped();
  if (waiting_.size() >= kWorthThreads && !std::exchange(has_started_, true)) start_threads();
  if (!ready_.contains(position_) && !being_read_.contains(position_)) {
    waiting_.emplace(position_, path);
    read_first_waiting(lock);
  }
  while (!ready_.contains(position_)) has_work() ? read_first_waiting(lock) : changed_.wait(lock);
  std::optional<Folder> folder = std::move(ready_.extract(position_).mapped());
  entries_ahead_ -= folder ? folder->entries.size() : 0;
  if (was_full) changed_.notify_all();
  return folder;
}

std::optional<std::vector<FolderEntry>> ReadAhead::take(const InsidePath& path) {
  // This needs no system call, so it is less work than passing the folder to another thread.
  const auto known = options_.reads_status ? std::nullopt : find_listing(path);
  std::optional<Folder> folder = known ? from_listing(path, *known) : wait_for(path);
  if (!folder) return std::nullopt;
  if (is_watching() && !(folder->ticket && watch_->add_if_unchanged(*folder->ticket)))
    return std::nullopt;
  return std::move(folder->entries);
}

void ReadAhead::start_threads() {
  const auto work = [this](const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return has_work(); }) && !stop.stop_requested())
      read_first_waiting(lock);
  };
  const auto cores = static_cast<std::size_t>(
      processor_limit().value_or(static_cast<int>(std::thread::hardware_concurrency())));
  try {
    while (threads_.size() + 1 < std::min(cores, kMaxThreads)) threads_.emplace_back(work);
  } catch (const std::system_error&) {  // The walker's own thread can do all the work.
  }
}

}  // namespace tenon
