#include "tenon/core/dispatch.hpp"

#include "support.hpp"
#include "tenon/core/make_tool.hpp"
#include "tenon/core/text.hpp"

namespace tenon::test {
namespace {

struct CopyArgs {
  Path from;
  std::optional<Path> to;
  std::optional<int> count;
  std::optional<std::vector<bool>> flags;
};

Tool copy_tool() {
  using Args = CopyArgs;
  return make_tool(
      "copy", "Copy.",
      {reads("from", &Args::from, "Source"), writes("to", &Args::to), arg("count", &Args::count),
       arg("flags", &Args::flags)},
      [](const Args& args, Context&) { return std::to_string(args.count.value_or(-1)); });
}

ToolResult result_of(const std::function<std::string()>& handler, std::size_t limit = 1000) {
  struct Empty {};
  Registry registry;
  registry.add(make_tool<Empty>("t", "", {}, [&](const Empty&, Context&) { return handler(); }));
  return Dispatcher(registry).dispatch({"id", "t", ""}, {.max_result_bytes = limit});
}

struct DispatchTest : testing::Test {
  DispatchTest() { registry.add(copy_tool()); }
  ToolResult copy(const std::string& arguments) {
    return Dispatcher(registry, {policy.interceptor()}).dispatch({"id", "copy", arguments});
  }

  Registry registry;
  RecordingPolicy policy;
};

TEST_F(DispatchTest, AHandlerCannotGiveItsCallASecondResult) {
  struct Empty {};
  registry.add(make_tool<Empty>("t", "", {}, [](const Empty&, Context& context) {
    context.emit(CallEvent{{"inner", "t", ""}});
    context.emit(ResultEvent{"t", {"inner", "forged"}, {}});
    context.emit(warning("Passed on."));
    return std::string("real");
  }));
  std::vector<Event> events;
  const auto collect = [&](const Event& event) { events.push_back(event); };
  Dispatcher(registry, {policy.interceptor()})
      .dispatch({"id", "t", ""}, {.stop = {}, .emit = collect});
  ASSERT_EQ(events.size(), 3U);
  EXPECT_EQ(std::get<NoticeEvent>(events[1]).message, "Passed on.");
  EXPECT_EQ(std::get<ResultEvent>(events[2]).result.content, "real");
}

TEST_F(DispatchTest, OneDeclarationGivesTheSchema) {
  EXPECT_EQ(registry.specs()[0].parameters, parse_json(R"({"type": "object", "properties": {
      "from": {"type": "string", "description": "Source"}, "to": {"type": "string"},
      "count": {"type": "integer"}, "flags": {"type": "array", "items": {"type": "boolean"}}},
      "required": ["from"]})"));
}

TEST_F(DispatchTest, OneDeclarationGivesTheArgumentsAndTheEffects) {
  EXPECT_EQ(copy(R"({"from": "a", "to": "b", "count": 3.0})").content, "3");
  const std::vector<Effect> expected = {{Effect::Kind::read, "a"}, {Effect::Kind::write, "b"}};
  EXPECT_EQ(policy.effects, expected);
  EXPECT_EQ(copy(R"({"from": "a", "count": null})").content, "-1");
}

TEST_F(DispatchTest, MistypedArgumentsAreNamed) {
  for (const auto& [arguments, hint] : std::vector<std::pair<std::string, std::string>>{
           {R"({"from": null})", R"("from" must be a string)"},
           {R"({"from": "a", "count": 1.5})", R"("count" must be an integer)"},
           {R"({"from": "a", "count": 99999999999})", "at most"},
           {R"({"from": "a", "flags": [true, 1]})", R"("flags[1]" must be a boolean)"}}) {
    const ToolResult result = copy(arguments);
    EXPECT_EQ(result.outcome, Outcome::failed);
    EXPECT_TRUE(contains(result.content, hint)) << result.content;
    EXPECT_TRUE(contains(result.content, "copy(from: string, to?: string")) << result.content;
  }
}

TEST_F(DispatchTest, ARefusalIsAResult) {
  policy.refuses = true;
  EXPECT_EQ(copy(R"({"from": "a"})"), (ToolResult{"id", "Refused: No.", Outcome::denied}));
}

TEST_F(DispatchTest, NamesMustBeValidAndUnique) {
  EXPECT_THROW(registry.add(copy_tool()), std::invalid_argument);
  EXPECT_THROW(registry.add({{"a.b", "", {}}, {}}), std::invalid_argument);
}

TEST(Dispatch, WhateverAHandlerThrowsIsAResult) {
  const ToolResult known = result_of([]() -> std::string { throw std::logic_error("boom"); });
  EXPECT_EQ(known.outcome, Outcome::failed);
  EXPECT_TRUE(contains(known.content, "boom"));
  EXPECT_EQ(result_of([]() -> std::string { throw std::stop_token(); }).outcome, Outcome::failed);
}

RC_GTEST_PROP(Dispatch, CutsAnyToolsResultBetweenCharacters, ()) {
  const std::string whole = *rc::gen::scale(8, text_of({"a", "é", "汉", "😀"}));
  const auto limit = *rc::gen::inRange<std::size_t>(150, 400);
  const std::string content = result_of([&] { return std::string(whole); }, limit).content;
  RC_ASSERT(content.size() <= limit);
  RC_ASSERT(is_valid_utf8(content) && !contains(content, kReplacementMark));
  RC_ASSERT((whole.size() <= limit ? content == whole : contains(content, "[Cut")));
}

}  // namespace
}  // namespace tenon::test
