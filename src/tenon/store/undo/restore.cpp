#include "tenon/store/undo/restore.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "tenon/core/error.hpp"
#include "tenon/os/entry_editor.hpp"
#include "tenon/os/replace_file.hpp"
#include "tenon/os/socket.hpp"
#include "tenon/store/undo/uncopied.hpp"

namespace tenon {
namespace {

using Kind = FileState::Kind;

constexpr unsigned kOwnerRights = 0700;
constexpr unsigned kOwnerReadWrite = 0600;

class Restorer {
 public:
  explicit Restorer(const RestoreJob& job) : job_(job) {}

  RestoreResult run(const std::vector<Change>& changes) {
    for (const Change& change : changes) items_.push_back({change});
    for (Item& item : items_) {
      if (item.before.is_unstored()) unstored_.emplace(item.before.inode, &item);
      if (item.after.is_unstored()) wanted_inodes_.insert(item.after.inode);
    }
    find_link_sources(changes);
    // The order ensures that nothing is in the way of a later step.
    each(&Restorer::examine);
    each(&Restorer::check_parents);
    each(&Restorer::keep_last_copy);
    each(&Restorer::move_out_unstored);
    each(&Restorer::remove_leaf);
    each(&Restorer::make_folder);
    each(&Restorer::move_unstored);
    each_backwards(&Restorer::remove_folder);
    each(&Restorer::make_leaf);
    each_backwards(&Restorer::set_folder_mode);
    for (const Item& item : items_) {
      if (item.active) result_.restored.insert(item.path.text);
    }
    return std::move(result_);
  }

 private:
  struct Item : Change {
    bool active = true;
  };

  using Step = void (Restorer::*)(Item&);

  void each(Step step) {
    for (Item& item : items_) attempt(step, item);
  }

  /// Children before their folders.
  void each_backwards(Step step) {
    std::for_each(items_.rbegin(), items_.rend(), [&](Item& item) { attempt(step, item); });
  }

  void attempt(Step step, Item& item) {
    try {
      if (item.active) (this->*step)(item);
    } catch (const Refusal&) {
      skip(item, "its folder was replaced by a link");
    } catch (const std::system_error& error) {
      result_.failed = result_.failed || error.code() == std::errc::no_space_on_device;
      skip(item, error.code().message());
    } catch (const std::runtime_error& error) {
      skip(item, error.what());
    }
  }

  void skip(Item& item, std::string_view why) {
    item.active = false;
    if (!item.before.exists() && (item.after.kind == Kind::file || item.after.is_unstored()))
      unrestorable_.push_back(item.after);
    result_.skipped.emplace(item.path.text, why);
  }

  FileState current(const Change& change) const { return current_state(workspace_, change); }

  /// An entry with no copy can still be moved back from where the task moved it.
  Item* source_of(const FileState& wanted) {
    const auto [first, last] = unstored_.equal_range(wanted.inode);
    const auto source = std::find_if(first, last, [&](auto& other) {
      return other.second->active && other.second->before == wanted;
    });
    return source == last ? nullptr : source->second;
  }

  /// The user may have saved the file since it was examined.
  bool has_changed_again(Item& item) {
    const FileState now = current(item);
    if (!now.exists() || now == item.before || now == item.after || now.kind == Kind::folder)
      return false;
    skip(item, "it was also changed by someone else");
    return true;
  }

  void examine(Item& item) {
    if (item.before.kind == Kind::folder) make_accessible(item);
    const FileState now = current(item);
    if (now.is_same(item.after) && (now.kind != Kind::folder || item.before.kind != Kind::folder)) {
      if (now.kind == Kind::file && now.links > 1) link_sources_[now.inode] = item.path;
      item.active = false;
      return;
    }
    if (const auto reason = job_.excluded.find(item.path.text); reason != job_.excluded.end())
      return skip(item, reason->second);
    const bool is_folder = item.before.kind == Kind::folder || item.after.kind == Kind::folder;
    // If the change takes two steps, the process may have been killed between them.
    const bool two_steps =
        item.before.kind != Kind::file || item.after.kind != Kind::file || item.after.links > 1;
    const bool halfway =
        job_.resuming && ((!now.exists() && two_steps) || (now.kind == Kind::folder && is_folder));
    const bool opened = now.kind == Kind::folder && made_accessible_.contains(item.path.text);
    if (item.shared || (now != item.before && now != item.after && !halfway && !opened)) {
      return skip(item, "it was also changed by someone else");
    }
    if (!item.after.is_unstored() ||
        (source_of(item.after) != nullptr && source_of(item.after) != &item) ||
        job_.replaced.find_moved(item.path, item.after))
      return;
    item.active = false;
    if (!is_cache(item.path)) skip(item, "undo has no copy of it");
  }

  /// One of the path's parents may have been replaced by something that is not a folder.
  void check_parents(Item& item) {
    for (InsidePath folder = item.path.parent(); folder.text != "."; folder = folder.parent()) {
      const auto status = status_if_reachable(workspace_, folder);
      if (!item.after.exists() || !status || status->is_folder()) continue;
      const auto own = std::ranges::lower_bound(items_, folder.text, {},
                                                [](const Item& other) { return other.path.text; });
      if (own != items_.end() && own->path.text == folder.text && own->active) continue;
      return skip(item, folder.text + " is no longer a folder");
    }
  }

  /// If a renamed file can't get its old name back, it keeps the new one.
  void keep_last_copy(Item& item) {
    const auto is_this = [&](const FileState& state) {
      if (state.kind != item.before.kind) return false;
      return state.inode == item.before.inode ||
             (state.kind == Kind::file && state.digest == item.before.digest);
    };
    if (item.before.exists() && std::ranges::any_of(unrestorable_, is_this))
      skip(item, "it was renamed, and can't get its old name back");
  }

  void move_out_unstored(Item& item) {
    if (!item.before.is_unstored() || !status_if_reachable(workspace_, item.path)) return;
    const auto moves_back = [&](const Item& other) {
      return other.active && other.after.is_unstored() && source_of(other.after) == &item;
    };
    if (wanted_inodes_.contains(item.before.inode) && std::ranges::any_of(items_, moves_back))
      return;
    if (item.before.kind == Kind::unstored_folder &&
        has_newer_files(workspace_, item.path, job_.ended))
      return skip(item, job_.ended == 0 ? "undo can't tell if it has changed since the task"
                                        : "its content has changed since the task");
    job_.replaced.move_out(workspace_, item.path);
    item.before = {};
  }

  /// If the task made a folder unreadable, its entries can't be examined until that is reverted.
  void make_accessible(const Item& item) {
    if ((item.before.mode & kOwnerRights) == kOwnerRights || item.shared ||
        current(item) != item.before)
      return;
    change_mode(workspace_.open_handle(item.path), item.before.mode | kOwnerRights, "open it");
    made_accessible_.insert(item.path.text);
  }

  void remove_file(const InsidePath& path) const {
    if (status_if_reachable(workspace_, path)) EntryEditor(workspace_, path).remove_file();
  }

  void remove_leaf(Item& item) {
    const Kind from = item.before.kind;
    const bool is_leaf = from == Kind::file || from == Kind::link || from == Kind::fifo;
    if (!is_leaf || (from == Kind::file && item.after.kind == Kind::file)) return;
    const auto status = status_if_reachable(workspace_, item.path);
    if (status && !status->is_folder() && !has_changed_again(item)) remove_file(item.path);
  }

  void make_folder(Item& item) {
    if (item.after.kind != Kind::folder || status_if_reachable(workspace_, item.path)) return;
    const EntryEditor entry(workspace_, item.path);
    entry.make_folder();
    entry.try_set_owner(item.after.owner, item.after.group);  // This matters only for root.
  }

  void move_unstored(Item& item) {
    if (!item.after.is_unstored()) return;
    if (Item* source = source_of(item.after)) {
      EntryEditor(workspace_, source->path).move_to(EntryEditor(workspace_, item.path));
      source->before = {};
    } else if (const auto moved = job_.replaced.find_moved(item.path, item.after)) {
      job_.replaced.put_back(workspace_, *moved);
    } else {
      skip(item, "undo has no copy of it");
    }
  }

  void remove_folder(Item& item) {
    if (item.before.kind != Kind::folder || item.after.kind == Kind::folder ||
        item.after.is_unstored() || !status_if_reachable(workspace_, item.path))
      return;
    workspace_.list(item.path, [&](std::string_view name, FileKind kind) {
      if (kind == FileKind::socket && !is_bound(workspace_.open_handle(item.path / name)))
        remove_file(item.path / name);
    });
    EntryEditor(workspace_, item.path).remove_folder();
  }

  void make_leaf(Item& item) {
    const FileState& wanted = item.after;
    if (wanted.kind != Kind::file && wanted.kind != Kind::link && wanted.kind != Kind::fifo) return;
    const EntryEditor entry(workspace_, item.path);
    if (wanted.kind == Kind::file) {
      if (!has_changed_again(item)) make_file(item, entry);
    } else if (wanted.kind == Kind::link) {
      entry.make_symlink(store_.content(wanted.digest));
      entry.try_set_owner(item.after.owner, item.after.group);  // This matters only for root.
    } else {
      entry.make_fifo();
      change_mode(workspace_.open_handle(item.path), wanted.mode, item.path.text);
    }
  }

  void make_file(const Item& item, const EntryEditor& entry) {
    const FileState& wanted = item.after;
    if (wanted.links > 1 && restore_hard_link(item, entry)) return;
    const auto status = workspace_.status(item.path);
    // Write in place only if it had the same hard links then. Otherwise they would change too.
    const bool was_shared = status && wanted.links > 1 && status->inode == wanted.inode;
    if (was_shared) {
      const Fd handle = workspace_.open_handle(item.path);
      change_mode(handle, wanted.mode | kOwnerReadWrite, item.path.text);
      replace_file(workspace_, item.path, store_.content(wanted.digest), job_.rewrites);
      change_mode(handle, wanted.mode, item.path.text);
    } else {
      put_file(workspace_, item.path, store_.content(wanted.digest),
               {wanted.mode, wanted.owner, wanted.group});
    }
    if (wanted.links > 1) link_sources_[wanted.inode] = item.path;
  }

  bool restore_hard_link(const Item& item, const EntryEditor& entry) {
    const auto source = link_sources_.find(item.after.inode);
    if (source == link_sources_.end()) return false;
    const FileState found = observe(workspace_, source->second).state;
    if (found != item.after) return false;
    const auto status = workspace_.status(item.path);
    if (status && status->inode == found.inode) return true;
    remove_file(item.path);
    return entry.try_hard_link(workspace_.open_handle(source->second.parent()),
                               source->second.name());
  }

  /// Finds the files with hard links that the task did not change.
  void find_link_sources(const std::vector<Change>& changes) {
    const auto is_linked = [](const FileState& state) {
      return state.kind == Kind::file && state.links > 1;
    };
    if (std::ranges::none_of(changes, is_linked, &Change::after)) return;
    std::set<std::string_view> changed;
    for (const Change& change : changes) changed.insert(change.path.text);
    for (IndexReader known = store_.read_index({"."}); known; known.next()) {
      const FileState state = known.state();
      if (!is_linked(state) || changed.contains(known.path())) continue;
      link_sources_[state.inode] = {std::string(known.path())};
    }
  }

  void set_folder_mode(Item& item) {
    if (item.after.kind != Kind::folder) return;
    change_mode(workspace_.open_folder(item.path), item.after.mode, item.path.text);
  }

  const RestoreJob& job_;
  const Workspace& workspace_ = job_.workspace;
  UndoStore& store_ = job_.store;
  std::vector<Item> items_;
  std::multimap<std::uint64_t, Item*> unstored_;  ///< By the inode that they have now.
  std::set<std::uint64_t> wanted_inodes_;  ///< Of the entries with no copy that should come back.
  std::set<std::string> made_accessible_;
  std::vector<FileState> unrestorable_;               ///< Files that can't be restored.
  std::map<std::uint64_t, InsidePath> link_sources_;  ///< Maps a recorded inode to a correct path.
  RestoreResult result_;
};

}  // namespace

FileState current_state(const Workspace& workspace, const Change& change) {
  const auto status = status_if_reachable(workspace, change.path);
  if (!status) return {};
  FileState unstored = unstored_state(*status);
  return unstored == change.before || unstored == change.after
             ? unstored
             : observe(workspace, change.path).state;
}

RestoreResult restore(const RestoreJob& job, const std::vector<Change>& changes) {
  return Restorer(job).run(changes);
}

}  // namespace tenon
