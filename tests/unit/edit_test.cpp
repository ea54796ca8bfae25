#include "support.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/text_edit.hpp"

namespace tenon::test {
namespace {

rc::Gen<std::string> messy_text() {
  return text_of({"a", "bc", " ", "\n", "\r\n", "，", "“", "\"", "汉"});
}

RC_GTEST_PROP(Edit, GivesTheNewTextAndTouchesNothingAroundIt, ()) {
  const std::string before = *messy_text() + "<";
  const std::string target = "[" + *messy_text() + "]";
  const std::string after = ">" + *messy_text();
  const std::string old_text = with_lf(target);
  const std::string new_text = with_lf(*messy_text());
  const std::string text =
      apply_edit({"f", {}, before + target + after}, {old_text, new_text}).text;
  RC_ASSERT(text.starts_with(before) && text.ends_with(after));
  RC_ASSERT(with_lf(text) == with_lf(before) + new_text + with_lf(after));
}

RC_GTEST_PROP(Edit, ALooseMatchKeepsEveryByteThatIsNotChanged, ()) {
  using Spellings = std::pair<std::string, std::string>;  // The file's, and the model's.
  const auto part = [] {
    Spellings joined;
    for (const auto& [file, model] : *rc::gen::container<std::vector<Spellings>>(rc::gen::element(
             Spellings{"a", "a"}, Spellings{"，", ","}, Spellings{"(", "（"}, Spellings{"”", "\""},
             Spellings{" \t\r\n", "\n"}, Spellings{"\n", "  \n"}, Spellings{"  \n", " \n"}))) {
      joined = {joined.first + file, joined.second + model};
    }
    return joined;
  };
  const Spellings head = part();
  const Spellings tail = part();
  const auto whole = [](const std::string& start, const char* word, const std::string& end) {
    return "<" + start + word + end + ">";
  };
  const TextFile file{"f", {}, whole(head.first, "-old-", tail.first)};
  const std::string old_text = whole(head.second, "-old-", tail.second);
  const std::string new_text = whole(head.second, "-new-", tail.second);
  RC_ASSERT(apply_edit(file, {old_text, new_text}).text == whole(head.first, "-new-", tail.first));
}

/// The edited text, or "refused".
std::string edit_result(const std::string& text, const Edit& edit) {
  try {
    return apply_edit({"f", {}, text}, edit).text;
  } catch (const ToolError& error) {
    return contains(error.what(), "Copy") ? "refused" : error.what();
  }
}

TEST(Edit, SingleQuotesBecomeDoubleOnlyIfTheMeaningStays) {
  const std::string file = R"(echo "hello")";
  EXPECT_EQ(edit_result(file, {"echo 'hello'", "echo 'Bye, all!'"}), R"(echo "Bye, all!")");
  EXPECT_EQ(edit_result(file, {"echo 'hello'", "print 'hello'"}), R"(print "hello")");
  for (const char* new_text : {"echo 'costs $5'", "echo '`ls`'", R"(echo 'a\n')", "echo '#{a}'",
                               "echo '@a'", "putchar('h')", "WHERE name = 'bob'", "# it's Bob's"}) {
    EXPECT_EQ(edit_result(file, {"echo 'hello'", new_text}), "refused") << new_text;
  }
  EXPECT_EQ(edit_result(file, {"llo'", "llo $5'"}), "refused");
  EXPECT_EQ(edit_result(R"(a: ["b", "c"])", {"['b', 'c']", "['it''s']"}), "refused");
  EXPECT_EQ(edit_result(R"(echo "$A" 1)", {"echo '$A' 1", "echo '$A' 2"}), "refused");
}

TEST(Edit, TheFilesPunctuationIsNotMovedIntoNewSyntax) {
  EXPECT_EQ(edit_result("“hello”", {R"("hello")", R"(print("hello"))"}), "refused");
  EXPECT_EQ(edit_result("甲，乙", {"甲,乙", "f(甲,乙)"}), "refused");
  EXPECT_EQ(edit_result("# a：b", {"# a:b", "x = {a:b}"}), "refused");
  EXPECT_EQ(edit_result(R"(echo "a")", {"echo “a”", "echo “costs $5”"}), "refused");
  EXPECT_EQ(edit_result("say('it')", {"say(‘it’)", "say(‘it’s’)"}), "refused");
  EXPECT_EQ(edit_result(R"(f("甲，乙"))", {R"(f("甲,乙"))", R"(f("甲,乙", g(1)))"}),
            R"(f("甲，乙", g(1)))");
}

TEST(Edit, TrailingBlanksThatMatterAreWrittenAsGiven) {
  EXPECT_EQ(edit_result("a  \nb\n", {"a\nb", "a \\\nb"}), "a \\\nb\n");
  EXPECT_EQ(edit_result("a \\ \nb\n", {"a \\\nb", "c \\\nb"}), "c \\\nb\n");
  EXPECT_EQ(edit_result("a\nb\n", {"a \nb", "a  \nb"}), "a  \nb\n");
  EXPECT_EQ(edit_result("a\t\r\nb\r\n", {"a\nb", "a  \nb"}), "a  \r\nb\r\n");
  EXPECT_EQ(edit_result("END \nb\n", {"END\nb", "EOF\nb"}), "EOF\nb\n");
}

TEST(Edit, ReplaceAllAppliesToLooseMatches) {
  EXPECT_EQ(edit_result("“a” ‘x’ 「a」", {R"("a")", R"("b")", true}), "“b” ‘x’ 「b」");
  EXPECT_EQ(edit_result(R"(f("a") f("a"))", {"f('a')", "f('b')", true}), R"(f("b") f("b"))");
  EXPECT_EQ(edit_result("\na\t\na\t", {"\na ", "\nb ", true}), "\nb\t\nb\t");
  EXPECT_TRUE(contains(edit_result(R"(f("a") f("a"))", {"f('a')", "f('b')"}), "replace_all"));
}

RC_GTEST_PROP(Edit, ReplacingAllIsAPlainReplacement, ()) {
  const std::string text = "aa" + *text_of({"a", "b"});
  std::string expected = text;
  for (auto at = expected.find("aa"); at != std::string::npos; at = expected.find("aa", at + 1)) {
    expected.replace(at, 2, "x");
  }
  RC_ASSERT(apply_edit({"f", {}, text}, {"aa", "x", true}).text == expected);
}

RC_GTEST_PROP(Edit, NewContentDiffersOnlyInItsLineEnds, ()) {
  const std::string content = with_lf(*messy_text());
  RC_ASSERT(with_lf(with_line_ends_of(*messy_text(), content, false)) == content);
}

}  // namespace
}  // namespace tenon::test
