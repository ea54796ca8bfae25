#include "tenon/app/check_files.hpp"

#include "support.hpp"

namespace tenon::test {
namespace {

TEST(CheckFiles, TestsAreKnownByTheirNamesAndFolders) {
  for (const char* path : {"test_a.py", "a/b_test.go", "a.spec.ts", "ATest.java", "TestA.java",
                           "Tests/a.json", "test.sh"})
    EXPECT_TRUE(is_test_file(path)) << path;
  for (const char* path :
       {"latest.py", "Testimonials.tsx", "test.txt", "contest/a.py", "spec/api.yaml"})
    EXPECT_FALSE(is_test_file(path)) << path;
}

TEST(CheckFiles, AWordNamesAFileInManyWays) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"runner ci/a.py::one", "ci/a.py"},
      {"lint --config=./a.toml", "a.toml"},
      {"python3 -m ci.a", "ci/a.py"},
      {"python3 -m verify", "verify.py"},
      {"bash -c 'sh ci/*.sh'", "ci/a.sh"},
      {"prog < in.txt 2>&1", "in.txt"},
      {"make -C sub all", "sub/Makefile"},
      {"sh /w/a", "a"},
      {"sh $PWD/a", "a"}};
  for (const auto& [command, path] : cases)
    EXPECT_TRUE(CheckFiles(command, "/w").must_not_change("/w", path)) << command;
}

TEST(CheckFiles, AFolderAnOutputAndANamesakeAreNotNamed) {
  const CheckFiles files("mypy src . && sh run.sh *.c >> log.txt", "/w");
  for (const char* path : {"src/a.py", "log.txt", "sub/run.sh", "sub/a.c", "package.json"})
    EXPECT_FALSE(files.must_not_change("/w", path)) << path;
}

}  // namespace
}  // namespace tenon::test
