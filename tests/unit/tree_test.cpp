// The walks of a tree, on real folders.
#include <gtest/gtest.h>

#include <fstream>
#include <random>

#include "tenon/os/files.hpp"
#include "tenon/os/read_ahead.hpp"
#include "tenon/sandbox/sensitive_path_index.hpp"

namespace tenon {
namespace {

/// Lists every path, and leaves the listings in the watch, as undo's scan does.
class ListingWalker final : public TreeWalker {
 public:
  ListingWalker(const Workspace& workspace, TreeWatch::Cursor* watch, bool reads_ahead)
      : TreeWalker(workspace, watch, never_) {
    if (reads_ahead)
      ahead_.emplace(workspace, watch,
                     ReadAhead::Options{.will_enter = [](const InsidePath&) { return true; },
                                        .reads_status = true});
  }

  std::vector<std::string> all() {
    walk({"."});
    return paths_;
  }

 private:
  std::optional<std::vector<Entry>> known_entries(const InsidePath& path) override {
    return ahead_ ? ahead_->take(path) : std::nullopt;
  }
  Step visit(const InsidePath& folder, const Entry& entry) override {
    const auto status = status_of_entry(folder, entry);
    paths_.push_back((folder / entry.name).text + " " + std::to_string(status ? status->inode : 0));
    // The reading ahead goes into these too, and must be dropped.
    return entry.kind == FileKind::folder && entry.name != "a.b" ? Step::enter_folder : Step::next;
  }
  void on_skipped(const InsidePath& /*folder*/, std::error_code /*error*/) override {}
  bool is_finished() const override { return false; }

  std::stop_token never_;
  std::optional<ReadAhead> ahead_;
  std::vector<std::string> paths_;
};

class RandomTree : public testing::TestWithParam<unsigned> {
 protected:
  RandomTree() {
    for (int i = 0; i < 80; ++i) fs::create_directories(root / "plain" / std::to_string(i) / "a");
    fs::create_directory(root / ".git");
  }

  fs::path any_path() {
    const std::array names = {"a", "a.b", "a0", ".env", "id_rsa"};
    fs::path path = root;
    for (auto depth = random() % 3; depth > 0; --depth) path /= names.at(random() % 3);
    return path / names.at(random() % names.size());
  }

  void change() {
    std::error_code failed;  // Many random changes are not possible.
    const fs::path path = any_path();
    const auto kind = random() % 8;
    if (kind < 3) fs::create_directories(path, failed);
    if (kind == 3 || kind == 4) std::ofstream(path) << "A=1";
    if (kind == 5 || kind == 6) fs::rename(path, any_path(), failed);
    if (kind == 7) fs::remove_all(path, failed);
  }

  /// The index may keep paths that are gone, and names of files that have become folders.
  std::set<std::string> found_by(SensitivePathIndex& index) const {
    EXPECT_TRUE(index.update({}));
    std::set<std::string> paths = index.candidates();
    std::erase_if(paths,
                  [&](const std::string& path) { return !fs::is_regular_file(root / path); });
    return paths;
  }

  std::set<std::string> found_by_new_index() const {
    const Workspace other(root);
    SensitivePathIndex fresh(other);
    return found_by(fresh);
  }

  std::mt19937 random{GetParam()};
  TemporaryFolder temporary{fs::temp_directory_path() / "tenon-tmp-"};
  fs::path root = temporary.path();
  Workspace workspace{root};
};

TEST_P(RandomTree, ReadingAheadChangesNoResult) {
  for (int i = 0; i < 300; ++i) change();
  EXPECT_EQ(ListingWalker(workspace, nullptr, true).all(),
            ListingWalker(workspace, nullptr, false).all());
}

TEST_P(RandomTree, AnUpdatedIndexEqualsANewOne) {
  SensitivePathIndex index(workspace);
  for (int round = 0; round < 25; ++round) {
    ASSERT_EQ(found_by(index), found_by_new_index()) << "round " << round;
    for (auto count = random() % 8; count > 0; --count) change();
  }
}

TEST_P(RandomTree, AnOldListingIsNotUsed) {
  TreeWatch::Cursor cursor(workspace);
  ASSERT_TRUE(cursor.start());
  for (int round = 0; round < 15; ++round) {
    cursor.take();
    ASSERT_EQ(ListingWalker(workspace, &cursor, true).all(),
              ListingWalker(workspace, nullptr, false).all());
    ASSERT_TRUE(workspace.watch().find_listing({"plain"}));
    for (auto count = random() % 8; count > 0; --count) change();
    SensitivePathIndex index(workspace);
    ASSERT_EQ(found_by(index), found_by_new_index()) << "round " << round;
  }
}

TEST_P(RandomTree, TheIndexLeavesItsListingsForUndo) {
  SensitivePathIndex index(workspace);
  ASSERT_TRUE(index.update({}));
  EXPECT_TRUE(workspace.watch().find_listing({"plain/79/a"}));
  EXPECT_FALSE(workspace.watch().find_listing({".git"}));
}

TEST_P(RandomTree, AFolderIsFollowedIntoTheRepository) {
  std::ofstream(root / "plain/1/.env") << "A=1";
  SensitivePathIndex index(workspace);
  EXPECT_EQ(found_by(index), std::set<std::string>{"plain/1/.env"});
  fs::rename(root / "plain/1", root / ".git/moved");
  fs::create_directory(root / "plain/1");
  EXPECT_EQ(found_by(index), std::set<std::string>{".git/moved/.env"});
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomTree, testing::Range(1U, 4U));

}  // namespace
}  // namespace tenon
