#include "support.hpp"
#include "tenon/providers/guided/offer.hpp"

namespace tenon::test {
namespace {

using Names = std::vector<std::string>;

/// A task in which `read` and `search` only read, and `write` and `run` change things.
struct GuidedOffer : testing::Test {
  void step(const std::string& tool, Outcome outcome = Outcome::executed,
            const std::string& content = "", bool is_empty = false) {
    request.messages.push_back({Role::assistant, {ToolCall{"a", tool, "{}"}}});
    request.messages.push_back({Role::user, {ToolResult{"a", content, outcome, {}, {is_empty}}}});
  }

  Names offered() const {
    const Offer offer = guided_offer(request);
    Names names;
    for (const ToolSpec* tool : offer.tools) names.push_back(tool->name);
    if (offer.has_answer) names.emplace_back("answer");
    return names;
  }

  const Names everything = {"read", "search", "write", "run", "answer"};
  const std::vector<ToolSpec> tools = {
      {"read", "", {}, true}, {"search", "", {}, true}, {"write", "", {}}, {"run", "", {}}};
  Request request{"", {{Role::user, {Text{"Go."}}}}, tools};
};

TEST_F(GuidedOffer, AfterASetbackTheModelLooksAgainAndAfterFourItMayGiveUp) {
  step("search", Outcome::executed, "a", true);
  EXPECT_EQ(offered(), (Names{"read", "search", "write", "run"}));
  step("search", Outcome::executed, "b", true);
  EXPECT_EQ(offered(), (Names{"read", "search", "write", "run"}));
  step("read", Outcome::failed, "c");
  EXPECT_EQ(offered(), (Names{"read", "search", "write", "run"}));
  step("read", Outcome::failed, "d");
  EXPECT_EQ(offered(), everything);
}

TEST_F(GuidedOffer, TheTextOfAResultIsNeverASetback) {
  for (const char* content : {"[No Proxy]", "[No matches.]", "Error: none"}) {
    step("read", Outcome::executed, content);
    EXPECT_EQ(offered(), everything) << content;
  }
}

TEST_F(GuidedOffer, AfterAChangeOrARefusalTheModelMayAnswer) {
  step("read", Outcome::denied);
  EXPECT_EQ(offered(), everything);
  step("write");
  step("search", Outcome::executed, "a", true);
  EXPECT_EQ(offered(), everything);
}

TEST_F(GuidedOffer, ALaterAttemptTriesAChangeBeforeItAnswers) {
  request.sample = 1;
  EXPECT_FALSE(guided_offer(request).has_answer);
  step("read");
  EXPECT_FALSE(guided_offer(request).has_answer);
  step("write", Outcome::denied);
  EXPECT_EQ(offered(), everything);
}

TEST_F(GuidedOffer, ALaterAttemptMayAnswerIfItCanChangeNothing) {
  request.sample = 1;
  request.tools = request.tools.first(2);
  EXPECT_EQ(offered(), (Names{"read", "search", "answer"}));
}

TEST_F(GuidedOffer, ShortCodeIsRewrittenInEveryAttemptUntilThatFails) {
  const auto read_code = [&] {
    ToolResult result{"a", "def f():"};
    result.facts.shows_short_code = true;
    request.messages.push_back({Role::assistant, {ToolCall{"a", "read", "{}"}}});
    request.messages.push_back({Role::user, {result}});
  };
  read_code();
  for (const int sample : {1, 2, 3, 0}) {
    request.sample = sample;
    EXPECT_TRUE(guided_offer(request).wants_rewrite);
  }
  step("write", Outcome::failed);
  read_code();
  EXPECT_FALSE(guided_offer(request).wants_rewrite);
}

}  // namespace
}  // namespace tenon::test
