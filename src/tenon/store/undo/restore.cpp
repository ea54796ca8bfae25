#include "tenon/store/undo/restore.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "tenon/core/error.hpp"
#include "tenon/os/entry_editor.hpp"
#include "tenon/os/replace_file.hpp"

namespace tenon {
namespace {

using Kind = FileState::Kind;

constexpr unsigned kOwnerRights = 0700;
constexpr unsigned kOwnerReadWrite = 0600;

class Restorer {
 public:
  Restorer(const Workspace& workspace, UndoStore& store, const RewriteLog& rewrites, bool resuming)
      : workspace_(workspace), store_(store), rewrites_(rewrites), resuming_(resuming) {}

  UndoReport run(const std::vector<Change>& changes) {
    for (const Change& change : changes) items_.push_back({change});
    find_link_sources(changes);
    // The order ensures that nothing is in the way of a later step.
    each(&Restorer::examine);
    each(&Restorer::check_parents);
    each(&Restorer::keep_last_copy);
    each(&Restorer::remove_leaf);
    each(&Restorer::make_folder);
    each(&Restorer::move_unstored);
    each_backwards(&Restorer::remove_folder);
    each(&Restorer::make_leaf);
    each_backwards(&Restorer::set_folder_mode);
    for (const Item& item : items_) {
      if (!item.active) continue;
      report_.restored.push_back(
          fmt::format("{} {}", item.after.exists() ? "restored" : "removed", item.path.text));
    }
    return std::move(report_);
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
      report_.failed = report_.failed || error.code() == std::errc::no_space_on_device;
      skip(item, error.code().message());
    } catch (const std::runtime_error& error) {
      skip(item, error.what());
    }
  }

  void skip(Item& item, std::string_view why) {
    item.active = false;
    if (!item.before.exists() && item.after.kind == Kind::file) unrestorable_.push_back(item.after);
    report_.skipped.push_back(fmt::format("{}: {}", item.path.text, why));
  }

  FileState current(const Change& change) const {
    const auto status = status_if_reachable(workspace_, change.path);
    if (!status) return {};
    for (const FileState* side : {&change.before, &change.after}) {
      if (side->is_unstored() && unstored_state(*status) == *side) return *side;
    }
    return observe(workspace_, change.path).state;
  }

  void examine(Item& item) {
    if (item.before.kind == Kind::folder) make_accessible(item);
    const FileState now = current(item);
    if (now.is_same(item.after) && (now.kind != Kind::folder || item.before.kind != Kind::folder)) {
      if (now.kind == Kind::file && now.links > 1) link_sources_[now.inode] = item.path;
      item.active = false;
      return;
    }
    const bool is_folder = item.before.kind == Kind::folder || item.after.kind == Kind::folder;
    // If the change takes two steps, the process may have been killed between them.
    const bool two_steps =
        item.before.kind != Kind::file || item.after.kind != Kind::file || item.after.links > 1;
    const bool halfway =
        resuming_ && ((!now.exists() && two_steps) || (now.kind == Kind::folder && is_folder));
    const bool opened = now.kind == Kind::folder && made_accessible_.contains(item.path.text);
    if (item.shared || (now != item.before && now != item.after && !halfway && !opened)) {
      return skip(item, "it was also changed by someone else");
    }
    if (item.after.is_unstored() && now.exists()) skip(item, "undo has no copy of it");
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
      return state.digest == item.before.digest || state.inode == item.before.inode;
    };
    if (item.before.kind == Kind::file && std::ranges::any_of(unrestorable_, is_this)) {
      skip(item, "it was renamed, and its old name is taken");
    }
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
    if (status && !status->is_folder()) remove_file(item.path);
  }

  void make_folder(Item& item) {
    if (item.after.kind != Kind::folder || status_if_reachable(workspace_, item.path)) return;
    const EntryEditor entry(workspace_, item.path);
    entry.make_folder();
    entry.try_set_owner(item.after.owner, item.after.group);  // This matters only for root.
  }

  /// An entry without a stored copy is never deleted, but it can be moved back.
  void move_unstored(Item& item) {
    if (!item.after.is_unstored()) return;
    const auto source = std::ranges::find_if(items_, [&](const Item& other) {
      return other.active && other.before == item.after && other.before.inode == item.after.inode;
    });
    if (source == items_.end()) {
      if (item.path.name() != "__pycache__") skip(item, "undo has no copy of it");
      item.active = false;
      return;
    }
    EntryEditor(workspace_, source->path).move_to(EntryEditor(workspace_, item.path));
    source->before = {};
  }

  void remove_folder(Item& item) {
    if (item.before.kind == Kind::unstored_folder && item.path.name() == "__pycache__") {
      workspace_.list(item.path, [&](std::string_view name, FileKind) {
        if (name.ends_with(".pyc")) remove_file(item.path / name);
      });
      item.before.kind = Kind::folder;
    }
    if (item.before.is_unstored()) {
      return skip(item, "undo has no copy of it, so it was not deleted");
    }
    if (item.before.kind == Kind::folder && item.after.kind != Kind::folder &&
        status_if_reachable(workspace_, item.path))
      EntryEditor(workspace_, item.path).remove_folder();
  }

  void make_leaf(Item& item) {
    const FileState& wanted = item.after;
    if (wanted.kind != Kind::file && wanted.kind != Kind::link && wanted.kind != Kind::fifo) return;
    const EntryEditor entry(workspace_, item.path);
    if (wanted.kind == Kind::file) {
      make_file(item, entry);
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
      replace_file(workspace_, item.path, store_.content(wanted.digest), rewrites_);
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

  const Workspace& workspace_;
  UndoStore& store_;
  const RewriteLog& rewrites_;
  bool resuming_;
  std::vector<Item> items_;
  std::set<std::string> made_accessible_;
  std::vector<FileState> unrestorable_;               ///< Files that can't be restored.
  std::map<std::uint64_t, InsidePath> link_sources_;  ///< Maps a recorded inode to a correct path.
  UndoReport report_;
};

}  // namespace

UndoReport restore(const Workspace& workspace, UndoStore& store, const RewriteLog& rewrites,
                   const std::vector<Change>& changes, bool resuming) {
  return Restorer(workspace, store, rewrites, resuming).run(changes);
}

}  // namespace tenon
