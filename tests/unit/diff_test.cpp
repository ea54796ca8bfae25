#include "tenon/core/diff.hpp"

#include "support.hpp"
#include "tenon/core/text.hpp"

namespace tenon::test {
namespace {

TEST(Diff, ShowsSeparateHunksWithTheirLineNumbers) {
  EXPECT_EQ(diff_hunks("a\nb\nc\nd\ne\nf\n", "A\nb\nc\nd\ne\nf\ng", 99, 1),
            "@@ -1,2 +1,2 @@\n-a\n+A\n b\n@@ -6,1 +6,2 @@\n f\n+g\n\\ No newline at end of file\n");
  EXPECT_EQ(diff_hunks("same\n", "same\n", 99), "");
}

TEST(Diff, SaysWhatItLeavesOut) {
  EXPECT_EQ(diff_hunks("", "a\nb\nc\n", 1), "@@ -0,0 +1,3 @@\n+a\n[2 more lines not shown]\n");
}

RC_GTEST_PROP(Diff, HoldsBothTexts, ()) {
  const auto text = text_of({"a\n", "b\n", "c\n", "\n"});
  const std::string before = *text;
  const std::string after = *text;
  RC_PRE(before != after);
  const std::string hunks = diff_hunks(before, after, 9999, 9999);
  std::string old_side;
  std::string new_side;
  for (const std::string_view line : split_lines(hunks)) {
    if (line[0] == ' ' || line[0] == '-') old_side += line.substr(1);
    if (line[0] == ' ' || line[0] == '+') new_side += line.substr(1);
  }
  RC_ASSERT(old_side == before);
  RC_ASSERT(new_side == after);
}

}  // namespace
}  // namespace tenon::test
