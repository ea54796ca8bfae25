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

  RestoreReport run(const std::vector<Change>& changes) {
    for (const Change& change : changes) moves_.push_back({change});
    find_twins(changes);
    // In this order, each step finds the way clear.
    each(&Restorer::examine);
    each(&Restorer::check_the_way);
    each(&Restorer::spare_last_copy);
    each(&Restorer::remove_leaf);
    each(&Restorer::make_folder);
    each(&Restorer::move_unstored);
    each_backwards(&Restorer::remove_folder);
    each(&Restorer::make_leaf);
    each_backwards(&Restorer::set_folder_mode);
    for (const Move& move : moves_) {
      if (!move.active) continue;
      report_.restored.push_back(
          fmt::format("{} {}", move.after.exists() ? "restored" : "removed", move.path.text));
    }
    return std::move(report_);
  }

 private:
  struct Move : Change {
    bool active = true;
  };

  using Step = void (Restorer::*)(Move&);

  void each(Step step) {
    for (Move& move : moves_) attempt(step, move);
  }

  /// Children before their folders.
  void each_backwards(Step step) {
    std::for_each(moves_.rbegin(), moves_.rend(), [&](Move& move) { attempt(step, move); });
  }

  void attempt(Step step, Move& move) {
    try {
      if (move.active) (this->*step)(move);
    } catch (const Refusal&) {
      leave(move, "a link has taken the place of its folder");
    } catch (const std::system_error& error) {
      report_.failed = report_.failed || error.code() == std::errc::no_space_on_device;
      leave(move, error.code().message());
    } catch (const std::runtime_error& error) {
      leave(move, error.what());
    }
  }

  void leave(Move& move, std::string_view why) {
    move.active = false;
    if (!move.before.exists() && move.after.kind == Kind::file) homeless_.push_back(move.after);
    report_.left.push_back(fmt::format("{}: {}", move.path.text, why));
  }

  FileState current(const Change& change) const {
    const auto status = status_if_reachable(workspace_, change.path);
    if (!status) return {};
    for (const FileState* side : {&change.before, &change.after}) {
      if (side->is_unstored() && unstored_state(*status) == *side) return *side;
    }
    return observe(workspace_, change.path).state;
  }

  void examine(Move& move) {
    if (move.before.kind == Kind::folder) open_up(move);
    const FileState now = current(move);
    if (now.is_same(move.after) && (now.kind != Kind::folder || move.before.kind != Kind::folder)) {
      if (now.kind == Kind::file && now.links > 1) twins_[now.inode] = move.path;
      move.active = false;
      return;
    }
    const bool is_folder = move.before.kind == Kind::folder || move.after.kind == Kind::folder;
    // Where one step would not do, a kill can have come between the two.
    const bool two_steps =
        move.before.kind != Kind::file || move.after.kind != Kind::file || move.after.links > 1;
    const bool halfway =
        resuming_ && ((!now.exists() && two_steps) || (now.kind == Kind::folder && is_folder));
    const bool opened = now.kind == Kind::folder && opened_.contains(move.path.text);
    if (move.shared || (now != move.before && now != move.after && !halfway && !opened)) {
      return leave(move, "it was changed by someone else too");
    }
    if (move.after.is_unstored() && now.exists()) leave(move, "undo has no copy of it");
  }

  /// Something other than a folder may stand where one of the path's folders must be.
  void check_the_way(Move& move) {
    for (InsidePath folder = move.path.parent(); folder.text != "."; folder = folder.parent()) {
      const auto status = status_if_reachable(workspace_, folder);
      if (!move.after.exists() || !status || status->is_folder()) continue;
      const auto own = std::ranges::lower_bound(moves_, folder.text, {},
                                                [](const Move& other) { return other.path.text; });
      if (own != moves_.end() && own->path.text == folder.text && own->active) continue;
      return leave(move, folder.text + " is no longer a folder");
    }
  }

  /// Half of a rename: if the file can't go back to its old name, it keeps the new one.
  void spare_last_copy(Move& move) {
    const auto is_this = [&](const FileState& state) {
      return state.digest == move.before.digest || state.inode == move.before.inode;
    };
    if (move.before.kind == Kind::file && std::ranges::any_of(homeless_, is_this)) {
      leave(move, "it was renamed, and its old name is taken");
    }
  }

  /// What is inside a folder that the task closed can't even be looked at.
  void open_up(const Move& move) {
    if ((move.before.mode & kOwnerRights) == kOwnerRights || move.shared ||
        current(move) != move.before)
      return;
    change_mode(workspace_.open_handle(move.path), move.before.mode | kOwnerRights, "open it");
    opened_.insert(move.path.text);
  }

  void remove_file(const InsidePath& path) const {
    if (status_if_reachable(workspace_, path)) EntryEditor(workspace_, path).remove_file();
  }

  void remove_leaf(Move& move) {
    const Kind from = move.before.kind;
    const bool is_leaf = from == Kind::file || from == Kind::link || from == Kind::fifo;
    if (!is_leaf || (from == Kind::file && move.after.kind == Kind::file)) return;
    const auto status = status_if_reachable(workspace_, move.path);
    if (status && !status->is_folder()) remove_file(move.path);
  }

  void make_folder(Move& move) {
    if (move.after.kind != Kind::folder || status_if_reachable(workspace_, move.path)) return;
    const EntryEditor entry(workspace_, move.path);
    entry.make_folder();
    entry.try_set_owner(move.after.owner, move.after.group);  // This matters only for root.
  }

  /// What has no copy is never deleted, but it can be moved back.
  void move_unstored(Move& move) {
    if (!move.after.is_unstored()) return;
    const auto source = std::ranges::find_if(moves_, [&](const Move& other) {
      return other.active && other.before == move.after && other.before.inode == move.after.inode;
    });
    if (source == moves_.end()) {
      if (move.path.name() != "__pycache__") leave(move, "undo has no copy of it");
      move.active = false;
      return;
    }
    EntryEditor(workspace_, source->path).move_to(EntryEditor(workspace_, move.path));
    source->before = {};
  }

  void remove_folder(Move& move) {
    if (move.before.kind == Kind::unstored_folder && move.path.name() == "__pycache__") {
      workspace_.list(move.path, [&](std::string_view name, FileKind) {
        if (name.ends_with(".pyc")) remove_file(move.path / name);
      });
      move.before.kind = Kind::folder;
    }
    if (move.before.is_unstored()) {
      return leave(move, "undo has no copy of it, and so does not delete it");
    }
    if (move.before.kind == Kind::folder && move.after.kind != Kind::folder &&
        status_if_reachable(workspace_, move.path))
      EntryEditor(workspace_, move.path).remove_folder();
  }

  void make_leaf(Move& move) {
    const FileState& wanted = move.after;
    if (wanted.kind != Kind::file && wanted.kind != Kind::link && wanted.kind != Kind::fifo) return;
    const EntryEditor entry(workspace_, move.path);
    if (wanted.kind == Kind::file) {
      make_file(move, entry);
    } else if (wanted.kind == Kind::link) {
      entry.make_symlink(store_.content(wanted.digest));
      entry.try_set_owner(move.after.owner, move.after.group);  // This matters only for root.
    } else {
      entry.make_fifo();
      change_mode(workspace_.open_handle(move.path), wanted.mode, move.path.text);
    }
  }

  void make_file(const Move& move, const EntryEditor& entry) {
    const FileState& wanted = move.after;
    if (wanted.links > 1 && link_to_twin(move, entry)) return;
    const auto status = workspace_.status(move.path);
    // In place only if it had those other names then too: else they would change with it.
    const bool was_shared = status && wanted.links > 1 && status->inode == wanted.inode;
    if (was_shared) {
      const Fd handle = workspace_.open_handle(move.path);
      change_mode(handle, wanted.mode | kOwnerReadWrite, move.path.text);
      replace_file(workspace_, move.path, store_.content(wanted.digest), rewrites_);
      change_mode(handle, wanted.mode, move.path.text);
    } else {
      put_file(workspace_, move.path, store_.content(wanted.digest),
               {wanted.mode, wanted.owner, wanted.group});
    }
    if (wanted.links > 1) twins_[wanted.inode] = move.path;
  }

  bool link_to_twin(const Move& move, const EntryEditor& entry) {
    const auto twin = twins_.find(move.after.inode);
    if (twin == twins_.end()) return false;
    const FileState found = observe(workspace_, twin->second).state;
    if (found != move.after) return false;
    const auto status = workspace_.status(move.path);
    if (status && status->inode == found.inode) return true;
    remove_file(move.path);
    return entry.try_hard_link(workspace_.open_handle(twin->second.parent()), twin->second.name());
  }

  /// The files with hard links that the task left alone.
  void find_twins(const std::vector<Change>& changes) {
    const auto is_linked = [](const FileState& state) {
      return state.kind == Kind::file && state.links > 1;
    };
    if (std::ranges::none_of(changes, is_linked, &Change::after)) return;
    std::set<std::string_view> changed;
    for (const Change& change : changes) changed.insert(change.path.text);
    for (IndexReader known = store_.read_index({"."}); known; known.next()) {
      const FileState state = known.state();
      if (!is_linked(state) || changed.contains(known.path())) continue;
      twins_[state.inode] = {std::string(known.path())};
    }
  }

  void set_folder_mode(Move& move) {
    if (move.after.kind != Kind::folder) return;
    change_mode(workspace_.open_folder(move.path), move.after.mode, move.path.text);
  }

  const Workspace& workspace_;
  UndoStore& store_;
  const RewriteLog& rewrites_;
  bool resuming_;
  std::vector<Move> moves_;
  std::set<std::string> opened_;
  std::vector<FileState> homeless_;            ///< Files that can't be put back.
  std::map<std::uint64_t, InsidePath> twins_;  ///< For each recorded inode, a path that is right.
  RestoreReport report_;
};

}  // namespace

RestoreReport restore(const Workspace& workspace, UndoStore& store, const RewriteLog& rewrites,
                      const std::vector<Change>& changes, bool resuming) {
  return Restorer(workspace, store, rewrites, resuming).run(changes);
}

}  // namespace tenon
