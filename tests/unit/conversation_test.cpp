// The pure parts of a conversation: rules to propose, prices, drafts and excerpts.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "tenon/cli/terminal/code_lines.hpp"
#include "tenon/cli/terminal/draft_layout.hpp"
#include "tenon/core/text.hpp"
#include "tenon/policy/rule.hpp"
#include "tenon/policy/rule_proposal.hpp"
#include "tenon/providers/prices.hpp"

namespace tenon::test {
namespace {

ShellWords words_in(const char* command) {
  return parse_plain_command(command).value_or(std::vector<ShellWords>(1)).front();
}

TEST(RuleProposal, CoversTheCommandAndItsLike) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"pytest -q tests/*.py", "pytest *"},
      {"git commit -m 'a b'", "git commit *"},
      {"git -C sub push", "git -C sub push"},
      {"npm run build -- --watch", "npm run build *"},
      {"make", "make"},
      {"git clean -n", "git clean -n"},
      {"git push origin main", "git push origin main"},
      {"docker exec db ls", "docker exec db ls"},
      {"cmake --build build", "cmake --build build"},
      {"python3 -u a.py 1", "python3 -u a.py *"},
      {"./scripts/test.sh unit", "./scripts/test.sh *"},
      {".venv/bin/python3.12 -m pytest -x", ".venv/bin/python3.12 -m pytest *"},
      {"python -m pip install x", "python -m pip install *"},
      {"node 构建.js 1", "node 构建.js *"},
      {"uv run pytest a", "uv run pytest *"},
      {"timeout 60 cargo test x", "timeout 60 cargo test *"},
      {"rm -rf build", "rm -rf build"}};
  for (const auto& [command, pattern] : cases) {
    EXPECT_EQ(pattern_for(words_in(command)), pattern);
    EXPECT_TRUE(Rule(std::string("bash:") + pattern, "/w").matches_command(words_in(command)))
        << command;
  }
}

TEST(RuleProposal, NeverAllowsAnyCode) {
  for (const char* command : {"python",
                              "python3 -c x",
                              "/usr/bin/python3.11 -",
                              "python /dev/stdin",
                              "bash",
                              "sh -c ls",
                              "zsh -lc x",
                              "node -e 1",
                              "perl -pe x",
                              "env",
                              "env python",
                              "env -i sh",
                              "sudo ls",
                              "xargs rm",
                              "uv run python",
                              "uv run --with x y",
                              "npx",
                              "npx -y x",
                              "timeout 5 bash",
                              "timeout -s 9 5 ls",
                              "eval x",
                              "awk 1.0",
                              "deno eval 1",
                              "rm *.o",
                              "python3.12-dbg",
                              "python -m IPython",
                              "xvfb-run pytest",
                              "vim a",
                              "Rscript -e 1"})
    EXPECT_EQ(pattern_for(words_in(command)), std::nullopt) << command;
}

TEST(Prices, FollowTheSiteTheHourTheCacheAndTheSizeOfARequest) {
  const auto cost = [](const char* preset, const char* url, const char* model, const Usage& usage,
                       std::time_t time = 0) {
    const std::optional<Price> price = price_of(preset, url, model, {});
    const std::optional<Cost> one = price ? price->of(usage, time) : std::nullopt;
    return one ? fmt::format("{:.2f} {}", one->amount, one->currency) : "unknown";
  };
  const Usage million{1'000'000};
  constexpr std::time_t kThursdayAtTwo = 7200;
  EXPECT_EQ(cost("deepseek", "", "deepseek-flash", million), "0.15 USD");
  EXPECT_EQ(cost("deepseek", "", "deepseek-flash", million, kThursdayAtTwo), "0.30 USD");
  EXPECT_EQ(cost("deepseek", "", "deepseek-flash", million, kThursdayAtTwo + 172'800), "0.15 USD");
  EXPECT_EQ(cost("glm", "https://open.bigmodel.cn/api/paas/v4", "glm-5.3", million), "8.00 CNY");
  EXPECT_EQ(cost("glm", "https://api.z.ai/api/coding/paas/v4", "glm-5.3", million), "unknown");
  EXPECT_EQ(cost("anthropic", "", "claude-opus-5", {1'000'000, 0, 0, 1'000'000}), "6.25 USD");
  EXPECT_EQ(cost("anthropic", "", "claude-opus-9", million), "unknown");
  EXPECT_EQ(cost("openai", "", "gpt-5.5", million), "unknown");
  EXPECT_EQ(cost("openai", "", "gpt-5.5", {}), "unknown");
  EXPECT_EQ(cost("", "", "gpt-5", million), "unknown");
}

RC_GTEST_PROP(DraftLayout, KeepsEveryByteWithinTheScreen, ()) {
  const std::string text =
      join(*rc::gen::container<std::vector<std::string>>(rc::gen::element<std::string>(
               "a", "word", " ", "\n", "中", "。", "😀", "e\u0301", "\t")),
           "");
  const auto columns = *rc::gen::inRange<std::size_t>(4, 30);
  const cli::DraftLayout layout(text, columns);
  RC_ASSERT(join(layout.rows(), "") == replace_all(text, "\n", ""));
  for (std::size_t row = 0; row < layout.rows().size(); ++row) {
    RC_ASSERT(cli::StyledLine(layout.rows()[row]).width() <= columns);
    RC_ASSERT(layout.row_of(layout.position_at(row, 100)) == row);
  }
}

TEST(CodeLines, TakeOnlyColoursFromTheHighlighter) {
  const auto shown = [](const char* output) {
    const auto lines = cli::code_lines("a b", "py", [&](auto&, auto&) { return output; });
    return lines ? lines->front().bytes(true) : "none";
  };
  EXPECT_EQ(shown("\x1b[35ma\x1b[0m \x1b[8mb\x1b[0m\n"), "\x1b[0;35ma\x1b[0m b");
  EXPECT_EQ(shown("a c\n"), "none");
  EXPECT_EQ(shown("a b\x1b]0;title\a\n"), "none");
}

}  // namespace
}  // namespace tenon::test
