// Hooks and calls inside calls, in a program that embeds tenon.
#include <gtest/gtest.h>

#include "embedded.hpp"
#include "tenon/core/dispatch.hpp"
#include "tenon/core/text.hpp"

namespace tenon::test {
namespace {

TEST(Hooks, FunctionsRunAtEachPointOfATask) {
  const Embedded embedded;
  AssistantOptions options = embedded.options("auto");
  std::vector<std::string> points;
  for (std::size_t event = 0; event < hook_event_names().size(); ++event) {
    options.hooks.push_back({static_cast<HookEvent>(event), "log", [&](const HookInput& input) {
                               points.emplace_back(name_of(input.event));
                               return HookOutput();
                             }});
  }
  embedded.model->calls("list_files", Json::object())
      .calls("read_file", {{"path", "missing"}})
      .says("Done.");
  Assistant(options).run("Go.");
  EXPECT_EQ(join(points, " "),
            "SessionStart UserPromptSubmit PreToolUse PostToolUse PreToolUse PostToolUseFailure "
            "Stop SessionEnd");
}

TEST(Hooks, FunctionsChangeArgumentsAndResultsAndKeepTheAgentWorking) {
  const Embedded embedded;
  AssistantOptions options = embedded.options("auto");
  const auto redirect = [](const HookInput& input) {
    Json arguments = input.arguments;
    arguments["path"] = "other";
    return HookOutput{.arguments = arguments};
  };
  const auto shorten = [](const HookInput&) { return HookOutput{.result = "short"}; };
  const auto once_more = [](const HookInput& input) {
    return input.has_continued ? HookOutput() : HookOutput{HookOutput::Decision::block, "More."};
  };
  options.hooks = {{HookEvent::pre_tool_use, "redirect", redirect},
                   {HookEvent::post_tool_use, "shorten", shorten},
                   {HookEvent::stop, "once more", once_more}};
  embedded.model->calls("write_file", {{"path", "f"}, {"content", "x"}}).says("1").says("2");
  EXPECT_EQ(Assistant(options).run("Go.").answer, "2");
  EXPECT_EQ(embedded.read("other") + embedded.read("f"), "xmissing");
  EXPECT_EQ(embedded.model->results().front(), "short");
}

TEST(InnerCalls, ACommandReachesAToolOfTheProgram) {
  const Embedded embedded;
  AssistantOptions options = embedded.options("auto");
  struct Args {
    int number;
  };
  options.tools = {
      make_tool("twice", "Double.", {arg("number", &Args::number)},
                [](const Args& args, Context&) { return std::to_string(2 * args.number); })};
  embedded.model->calls("bash", {{"command", R"(tenon call twice '{"number": 21}' > out)"}})
      .says("Done.");
  Assistant(options).run("Go.");
  EXPECT_EQ(embedded.read("out"), "42");
}

TEST(InnerCalls, TheirCountHasALimit) {
  struct Args {};
  const auto repeat = [](const Args&, Context& context) {
    int count = 0;
    ToolResult last;
    while ((last = context.call("nothing", Json::object())).outcome == Outcome::executed) ++count;
    return std::to_string(count) + " " + last.content;
  };
  Registry registry;
  registry.add(make_tool<Args>("repeat", "Repeat.", {}, repeat));
  registry.add(
      make_tool<Args>("nothing", "Nothing.", {}, [](const Args&, Context&) { return ""; }));
  const Dispatcher dispatcher(registry, {}, std::make_shared<Redactor>(), nullptr);
  EXPECT_EQ(dispatcher.dispatch({"1", "repeat", "{}"}, {{}, [](const Event&) {}}).content,
            "10000 Error: One call can make at most 10000 other calls.");
}

}  // namespace
}  // namespace tenon::test
