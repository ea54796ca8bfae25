#include "tenon/policy/rule.hpp"

#include "support.hpp"
#include "tenon/core/text.hpp"

namespace tenon::test {
namespace {

bool covers(const std::string& pattern, std::string_view path) {
  return Rule("tool:" + pattern, "/project").matches_path(path);
}

TEST(Rule, PathPatterns) {
  for (const char* pattern :
       {"src/**", "src", "./src/", "/project/src", "**/*.py", "src/*/?.py", "*"}) {
    EXPECT_TRUE(covers(pattern, "src/a/b.py")) << pattern;
  }
  for (const char* pattern : {"src/*", "*.py", "sr", "a/**", "/src", "src/a/b.py/c"}) {
    EXPECT_FALSE(covers(pattern, "src/a/b.py")) << pattern;
  }
  EXPECT_TRUE(covers("app/[id].tsx", "app/[id].tsx"));
}

TEST(Rule, CommandPatterns) {
  const Rule rule("tool:git commit -m \"*\"", "/project");
  EXPECT_TRUE(rule.matches_command({"git", "commit", "-m", "a b"}));
  EXPECT_FALSE(rule.matches_command({"git", "commit", "--amend"}));
  EXPECT_FALSE(Rule("tool:git *", "/project").matches_command({"gitk"}));
}

TEST(Shell, PlainCommands) {
  const std::vector<ShellWords> expected = {
      {"a", "b c", "d e", "f;"}, {"g", "*.py"}, {"h"}, {"i", ""}};
  EXPECT_EQ(parse_plain_command("a 'b c' \"d e\" f\\;&&\n g *.py|h;i ''\n"), expected);
}

TEST(Shell, RedirectionsThatOnlyMergeOrDiscardArePlain) {
  const std::vector<ShellWords> expected = {{"a", "b"}, {"c"}};
  for (const char* command : {"a b 2>&1 | c", "a b >/dev/null && c", "a b > /dev/null 2>&1; c",
                              "a 2>/dev/null b|c", "a b &>/dev/null || c </dev/null"})
    EXPECT_EQ(parse_plain_command(command), expected) << command;
}

TEST(Shell, CommandsThatAreNotPlain) {
  for (const char* command : {"",
                              "a &&",
                              "| a",
                              "a;;b",
                              "a 'b",
                              "a \"$b\"",
                              "a {b,c}",
                              "a 2>&3",
                              "a >b",
                              "a >/dev/nullx",
                              "a >/dev/null/../b",
                              ">/dev/null",
                              "a &",
                              "a #b",
                              "a |& b",
                              "(a)",
                              "a\\\nb",
                              "a\rb",
                              "* a",
                              "a=b",
                              "a <<b",
                              "! a"}) {
    EXPECT_EQ(parse_plain_command(command), std::nullopt) << command;
  }
}

RC_GTEST_PROP(Shell, ReadsQuotedWordsBack, ()) {
  const std::string word = *text_of({"a", " ", "'", "\"", "$", "\\", "\n", ";", "#", "汉"});
  const std::vector<ShellWords> expected = {{"program", word}};
  RC_ASSERT(parse_plain_command("program " + shell_quote(word)).value() == expected);
}

}  // namespace
}  // namespace tenon::test
