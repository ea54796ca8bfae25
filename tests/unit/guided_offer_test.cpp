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

  std::optional<Objection> check(const std::string& answer, int objections = 0) const {
    return check_guided_answer({request, answer, objections, {}});
  }

  const Names everything = {"read", "search", "write", "run", "answer"};
  const std::vector<ToolSpec> tools = {
      {"read", "", {}, true}, {"search", "", {}, true}, {"write", "", {}}, {"run", "", {}}};
  Request request{"", {{Role::user, {Text{"Go."}}}}, tools};
};

TEST_F(GuidedOffer, AToolIsLeftOutForOneStepAfterARepeat) {
  EXPECT_EQ(offered(), everything);
  step("read");
  EXPECT_EQ(offered(), everything);
  step("read");
  EXPECT_EQ(offered(), (Names{"search", "write", "run", "answer"}));
  step("search");
  EXPECT_EQ(offered(), everything);
}

TEST_F(GuidedOffer, AfterASetbackTheModelLooksAgainAndAfterFourItMayGiveUp) {
  step("search", Outcome::executed, "a", true);
  EXPECT_EQ(offered(), (Names{"read", "search"}));
  step("search", Outcome::executed, "b", true);
  EXPECT_EQ(offered(), (Names{"read", "search"}));
  step("read", Outcome::failed, "c");
  EXPECT_EQ(offered(), (Names{"read", "search"}));
  step("read", Outcome::failed, "d");
  EXPECT_EQ(offered(), everything);
}

TEST_F(GuidedOffer, TheTextOfAResultIsNeverASetback) {
  for (const char* content : {"[No Proxy]", "[No matches.]", "Error: none"}) {
    step("read", Outcome::executed, content);
    EXPECT_EQ(offered(), everything) << content;
  }
}

TEST_F(GuidedOffer, AFixIsTestedBeforeTheAnswer) {
  step("run", Outcome::failed, "1");
  EXPECT_EQ(offered(), (Names{"read", "search", "run"}));
  step("read");
  EXPECT_EQ(offered(), everything);
  step("write");
  EXPECT_EQ(offered(), (Names{"read", "search", "write", "run"}));
  step("run");
  EXPECT_EQ(offered(), everything);
}

TEST_F(GuidedOffer, ARefusalIsNotASetback) {
  step("run", Outcome::denied);
  EXPECT_EQ(offered(), everything);
  EXPECT_FALSE(check("Refused."));
}

TEST_F(GuidedOffer, AnAnswerSoonAfterAFailureIsRejectedOnce) {
  step("run", Outcome::failed);
  step("read");
  request.required_tools = check("Fixed.").value().required_tools;
  EXPECT_EQ(offered(), (Names{"read", "search", "run"}));
  EXPECT_FALSE(check("Fixed.", 1));
}

TEST_F(GuidedOffer, ANumberMustComeFromAResult) {
  step("read", Outcome::executed, "port 8431");
  EXPECT_EQ(check("8080").value().required_tools, (Names{"read", "search"}));
  EXPECT_FALSE(check("8431, in 2 files"));
}

}  // namespace
}  // namespace tenon::test
