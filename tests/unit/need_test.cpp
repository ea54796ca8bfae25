#include "support.hpp"
#include "tenon/core/secret_text.hpp"
#include "tenon/core/text.hpp"
#include "tenon/policy/rule.hpp"
#include "tenon/sandbox/hints.hpp"
#include "tenon/sandbox/shareable_settings.hpp"
#include "tenon/sandbox/stand_in.hpp"
#include "tenon/tools/support/looking_commands.hpp"

namespace tenon::test {
namespace {

using NeedCases = std::initializer_list<std::pair<std::string, const char*>>;

Rule rule_for_need(const std::string& pattern) { return {"needs:" + pattern, "/project"}; }

TEST(Need, AnAllowRuleGrantsItsOwnNeedAndNarrowerOnes) {
  for (const auto& [pattern, need] : NeedCases{{"network", "network:a.test"},
                                               {"network", "port:80"},
                                               {"network:A.test", "network:a.test:443"},
                                               {"network:*.test", "network:b.a.test"},
                                               {"port:*", "port:5432"},
                                               {"/data", "read:/data/a"},
                                               {"read:/data", "read:/data/a"}})
    EXPECT_TRUE(rule_for_need(pattern).grants(Need::named(need))) << pattern << " " << need;
  for (const auto& [pattern, need] : NeedCases{{"network:a.test", "network"},
                                               {"network:*.test", "network:test"},
                                               {"network:a.test", "network:*.a.test"},
                                               {"network:a.test:443", "network:a.test"},
                                               {"port:80", "publish:80"},
                                               {"port:80", "port:8080"},
                                               {"read:/data", "/data"}})
    EXPECT_FALSE(rule_for_need(pattern).grants(Need::named(need))) << pattern << " " << need;
}

TEST(Need, ADenyRuleAlsoForbidsWiderNeeds) {
  for (const auto& [pattern, need] :
       NeedCases{{"network:a.test", "network"}, {"port:22", "network"}, {"read:/data", "/data"}})
    EXPECT_TRUE(rule_for_need(pattern).forbids(Need::named(need))) << pattern << " " << need;
  EXPECT_FALSE(rule_for_need("network:a.test").forbids(Need::named("network:b.test")));
}

TEST(Rule, APathOutsideMatchesHoweverItIsWritten) {
  for (const char* pattern : {"tool:../lib/**", "tool:/repo/lib"}) {
    EXPECT_TRUE(Rule(pattern, "/repo/app").matches_path("../lib/a")) << pattern;
    EXPECT_TRUE(Rule(pattern, "/repo/app").matches_path("/repo/lib/a")) << pattern;
    EXPECT_FALSE(Rule(pattern, "/repo/app").matches_path("lib/a")) << pattern;
  }
  EXPECT_FALSE(Rule("tool:*/lib/a", "/repo/app").matches_path("../lib/a"));
}

TEST(LookingCommands, AreToldFromOthers) {
  for (const char* command :
       {"ls -la", "git -C sub log -3 | head", "git branch", "git branch -a", "git stash list",
        "cd src && rg -n x 2>/dev/null", "sed -n 1,5p a", "find . -name '*.py'", "git remote -v"})
    EXPECT_TRUE(only_looks(command)) << command;
  for (const char* command :
       {"git", "git -C", "git branch new", "git branch -r -d a", "git stash", "git tag v1",
        "git config a.b c", "git -c a=b status", "sed -i -n p a", "sort -o a b", "cat $HOME/a"})
    EXPECT_FALSE(only_looks(command)) << command;
}

TEST(Hints, ASignStartsAWord) {
  EXPECT_TRUE(has_sign("getaddrinfo ENOTFOUND a.test", "enotfound"));
  EXPECT_TRUE(has_sign("Couldn't connect", "t connect"));
  EXPECT_FALSE(has_sign("FileNotFoundError", "enotfound"));
}

TEST(SecretText, WordsAndRoundNumbersAreOrdinary) {
  for (const char* value : {"postgres", "Password", "5432", "86400000", "16777216", "12345678"})
    EXPECT_TRUE(is_ordinary_word(value)) << value;
  for (const char* value : {"73915482", "hunter2!x", "xkqzvbnwrt", "739154827391"})
    EXPECT_FALSE(is_ordinary_word(value)) << value;
}

TEST(StandIn, KeepsKeysAndHarmlessValues) {
  const std::string text = dotenv_stand_in(
      "# old: "
      "needle\nPORT=3000\nNODE_ENV=production\nPIN_CODE=needle\nPASSWORD_DB=1234\nTZ=Asia/"
      "Shanghai\n"
      "DATABASE_URL=postgres://app:needle@localhost:5432/app\nCERT=\"a\nneedle=1\nb\"\n");
  for (const char* kept :
       {"PORT=3000\n", "NODE_ENV=production\n", "@localhost:5432/", "CERT=", "Shanghai"})
    EXPECT_TRUE(contains(text, kept)) << kept << " in " << text;
  EXPECT_FALSE(contains(text, "needle") || contains(text, "1234")) << text;
}

TEST(ShareableSettings, KeepMirrorsAndNoTokens) {
  const std::string text = shareable_settings(
      ".npmrc",
      "@design-tokens:registry=https://a.test/\nregistry = { url = \"https://b.test\", token = "
      "\"needle\" }\n"
      "index=\"sparse+https://c.test/t/index/\"\nd=https://me:ne/needle@d.test/x\n"
      "e=https://e.test/needle7Xk2LmQ9vB4nZ8/corp/\ngpr.key=needle\nnexusPwd=needle\n"
      "value = \"glpat-needle\"\ntoken = \"\"\"\nneedle\n\"\"\"\nf=https://f.test\n");
  for (const char* host : {"a", "b", "c", "d", "e", "f"})
    EXPECT_TRUE(contains(text, std::string("https://") + host + ".test")) << host << " in " << text;
  EXPECT_FALSE(contains(text, "needle")) << text;
  EXPECT_EQ(
      shareable_settings("settings.xml", "<a><dbPwd>needle</dbPwd><b>sqp_needle</b><c>d</c></a>"),
      "<a>  <c>d</c></a>");
}

}  // namespace
}  // namespace tenon::test
