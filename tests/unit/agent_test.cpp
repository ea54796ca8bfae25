#include "tenon/core/agent.hpp"

#include <numeric>

#include "support.hpp"
#include "tenon/core/make_tool.hpp"

namespace tenon::test {
namespace {

/// A tool that the library has never heard of.
Tool sum_tool() {
  struct Args {
    std::vector<int> numbers;
  };
  return make_tool(
      "sum", "Add numbers.", {arg("numbers", &Args::numbers)}, [](const Args& args, Context&) {
        return std::to_string(std::accumulate(args.numbers.begin(), args.numbers.end(), 0));
      });
}

Registry registry_with_sum() {
  Registry registry;
  registry.add(sum_tool());
  return registry;
}

struct AgentTest : testing::Test {
  Registry registry = registry_with_sum();
  Dispatcher dispatcher{registry};
  ScriptedProvider provider;
  Agent agent{provider, dispatcher, {"System.", "Preamble.", 2, {registry.specs()}}};
};

TEST_F(AgentTest, UsesAToolAddedFromOutside) {
  provider.replies({ToolCall{"a", "sum", R"({"numbers":[19,23]})"}});
  provider.replies({Text{"It is 42."}});
  const TaskState task = agent.run("Add them.");
  EXPECT_EQ(task.status, TaskStatus::done);
  EXPECT_EQ(task.answer, "It is 42.");
  EXPECT_EQ(provider.requests()[0].tools[0].name, "sum");
  EXPECT_EQ(provider.requests()[1].messages.back(), (Message{Role::user, {ToolResult{"a", "42"}}}));
}

TEST_F(AgentTest, EachTaskHasItsOwnStateAndExtendsTheHistory) {
  provider.replies({Text{"One."}});
  provider.replies({Text{"Two."}});
  agent.run("First.");
  EXPECT_EQ(agent.run("Second.").steps_used, 1);
  const Messages expected = {{Role::user, {Text{"Preamble."}, Text{"First."}}},
                             {Role::assistant, {Text{"One."}}},
                             {Role::user, {Text{"Second."}}}};
  EXPECT_EQ(provider.requests()[1].messages, expected);
}

TEST_F(AgentTest, CallsWithNoIdGetDistinctOnes) {
  provider.replies({ToolCall{"", "sum", "{}"}, ToolCall{"", "sum", "{}"}});
  const TaskState task = agent.run("Go.");
  ASSERT_EQ(task.steps.size(), 2U);
  EXPECT_NE(task.steps[0].call.id, task.steps[1].call.id);
}

TEST_F(AgentTest, AnIdThatTheServerUsesAgainIsReplaced) {
  provider.replies({ToolCall{"call_0", "sum", "{}"}}).says("One.");
  provider.replies({ToolCall{"call_0", "sum", "{}"}}).says("Two.");
  EXPECT_EQ(agent.run("Go.").steps.at(0).call.id, "call_0");
  EXPECT_NE(agent.run("Again.").steps.at(0).call.id, "call_0");
}

TEST_F(AgentTest, TheStatusIsStoppedEvenIfTheSummaryFails) {
  provider.replies({ToolCall{"a", "sum", "{}"}});
  provider.replies({ToolCall{"b", "sum", "{}"}});
  EXPECT_EQ(agent.run("Go.").status, TaskStatus::stopped);
  EXPECT_FALSE(provider.requests().back().may_call);
}

TEST_F(AgentTest, AStoppedTokenSendsNothing) {
  std::stop_source source;
  source.request_stop();
  EXPECT_EQ(agent.run("Go.", source.get_token()).status, TaskStatus::interrupted);
  EXPECT_TRUE(provider.requests().empty());
}

}  // namespace
}  // namespace tenon::test
