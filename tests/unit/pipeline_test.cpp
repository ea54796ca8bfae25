// Interceptors, stop checks and inner calls, added to a real session from outside.
#include <gtest/gtest.h>

#include <fstream>
#include <latch>
#include <thread>

#include "embedded.hpp"
#include "tenon/app/recordings.hpp"
#include "tenon/app/session.hpp"
#include "tenon/core/text.hpp"

namespace tenon::test {
namespace {

struct NoArgs {};

Tool tool_that(const std::string& name, const std::function<std::string(Context&)>& handler,
               bool only_reads = false) {
  Tool tool = make_tool<NoArgs>(
      name, "", {}, [handler](const NoArgs&, Context& context) { return handler(context); });
  tool.spec.only_reads = only_reads;
  return tool;
}

struct Pipeline : testing::Test {
  Session open(SessionOptions options, const std::string& mode = "auto", Asker ask = {}) {
    const AssistantOptions given = scene.options(mode);
    Environment environment(given.environment->begin(), given.environment->end());
    environment["DB_PASS"] = "hunter2hunter2";
    const SettingLayer flags = {{"workspace", {{scene.workspace()}, ""}},
                                {"mode", {{mode}, ""}},
                                {"deny", {{"*:private"}, ""}}};
    options.provider = scene.model;
    const auto collect = [this](const Event& event) {
      EXPECT_EQ(std::this_thread::get_id(), thread);
      events.push_back(event);
    };
    return {load_configuration({flags, environment}, Load::no_files),
            {collect, std::move(ask)},
            std::move(options),
            {}};
  }

  template <class Typed>
  std::vector<Typed> all() const {
    std::vector<Typed> found;
    for (const Event& event : events) {
      if (const auto* typed = std::get_if<Typed>(&event)) found.push_back(*typed);
    }
    return found;
  }

  Embedded scene;
  std::vector<Event> events;
  std::thread::id thread = std::this_thread::get_id();
};

TEST_F(Pipeline, InterceptorsRunInOrderAroundTheHandlerAndCanRefuseOrChangeTheResult) {
  std::string order;
  const auto marking = [&](const std::string& mark) {
    return [&order, mark](const Call& call) -> AfterCall {
      if (mark == "b" && call.action.title == "no") throw Refusal("Not that one.");
      order += mark;
      return [&order, mark](ToolResult& result) {
        order += "/" + mark;
        result.content += mark;
      };
    };
  };
  scene.model->calls("write_file", {{"path", "yes"}, {"content", ""}})
      .calls("write_file", {{"path", "no"}, {"content", ""}})
      .says("Done.");
  open({.interceptors = {marking("a"), marking("b")}}).run("Go.", {});
  EXPECT_EQ(order, "ab/b/aa/a");
  EXPECT_EQ(scene.model->results(),
            (std::vector<std::string>{"Created yes (0 lines).ba", "Refused: Not that one.a"}));
  EXPECT_EQ(scene.read("no"), "missing");
}

TEST_F(Pipeline, AStopCheckKeepsTheTaskGoingAndItsStepsCount) {
  const StopCheck needs_file = [&](const ProposedStop&) -> std::optional<Objection> {
    if (scene.read("a") != "missing") return std::nullopt;
    return Objection{warning("There is no file a."), "Write a."};
  };
  scene.model->says("Done?").calls("write_file", {{"path", "a"}, {"content", ""}}).says("Done!");
  const TaskState task = open({.stop_checks = {needs_file}}).run("Go.", {});
  EXPECT_EQ(task.answer, "Done!");
  EXPECT_EQ(task.steps_used, 3);
  EXPECT_EQ(scene.model->requests()[1].messages.back().text(), "Write a.");
}

TEST_F(Pipeline, AnInnerCallIsAskedAboutRecordedAndUndone) {
  const Tool outer = tool_that("outer", [](Context& context) {
    context.call("write_file", {{"path", "a"}, {"content", "1"}});
    return std::string(name_of(context.call("read_file", {{"path", "private"}}).outcome));
  });
  std::vector<Question> questions;
  scene.model->replies({ToolCall{"x", "outer", "{}"}}).says("Done.");
  Session session = open({.tools = {outer}}, "ask", [&](const Question& question, auto&) {
    questions.push_back(question);
    return Answer{Answer::yes};
  });
  session.run("Go.", {});
  EXPECT_EQ(scene.model->results(), std::vector<std::string>{"denied"});
  ASSERT_EQ(questions.size(), 1U);
  EXPECT_EQ(questions[0].call_id + " in " + questions[0].parent, "x/1 in x");
  const CallEvent inner = all<CallEvent>().at(1);
  EXPECT_EQ(std::tie(inner.parent, inner.kind, inner.title, inner.paths.at(0)),
            std::tuple("x", ActionKind::edit, "a", "a"));
  EXPECT_EQ(open_recording(session.configuration(), "", {}).tasks.at(0).steps.at(0).parent, "x");
  EXPECT_TRUE(session.changes().undo({}, {}));
  EXPECT_EQ(scene.read("a"), "missing");
}

TEST_F(Pipeline, UndoCoversWhatACallWritesBeforeAndAfterItsInnerCall) {
  struct Args {
    Path path;
  };
  const Tool outer =
      make_tool("outer", "", {writes("path", &Args::path)}, [](const Args&, Context& context) {
        context.write("d/before", "1");
        context.call("bash", {{"command", "echo 2 > inner"}});
        context.write("d/after", "3");
        return std::string();
      });
  scene.model->calls("outer", {{"path", "d"}}).says("Done.");
  Session session = open({.tools = {outer}});
  session.run("Go.", {});
  EXPECT_EQ(session.changes().latest_changes().files, 3U);
  session.changes().undo({}, {});
  EXPECT_TRUE(fs::is_empty(scene.workspace()));
}

TEST_F(Pipeline, AnInnerResultIsMaskedButWholeAndFreeOfNotices) {
  const std::string text(300'000, 'x');
  std::ofstream(scene.workspace() / "a") << text << "hunter2hunter2";
  std::vector<ToolResult> results;
  const Tool outer = tool_that("outer", [&](Context& context) {
    results = {context.call("read_file", {{"path", "a"}}),
               context.call("search_files", {{"query", "zzz"}}),
               context.call("bash", {{"command", "exit 3"}})};
    return std::string("Read.");
  });
  scene.model->calls("outer").says("Done.");
  open({.tools = {outer}}).run("Go.", {});
  EXPECT_TRUE(results.at(0).content == text + std::string(Redactor::kMask));
  EXPECT_TRUE(results.at(1).content.empty() && results.at(1).facts.empty);
  EXPECT_EQ(results.at(2).facts.exit_code, 3);
  EXPECT_LE(all<ResultEvent>().at(0).result.content.size(), kMaxResultBytes);
}

TEST_F(Pipeline, InnerCallsHaveADepthLimit) {
  const Tool again = tool_that(
      "again", [](Context& context) { return context.call("again", Json::object()).content; });
  scene.model->calls("again").says("Done.");
  open({.tools = {again}}).run("Go.", {});
  EXPECT_TRUE(contains(scene.model->results().at(0), "at most 8 levels deep"));
}

TEST_F(Pipeline, ParallelCallsKeepTheirEventsAndCanOnlyCallToolsThatRead) {
  std::latch both(2);
  const Tool reader = tool_that(
      "reader",
      [&](Context& context) {
        context.emit(OutputEvent{"Working."});
        both.arrive_and_wait();
        const ToolResult write = context.call("write_file", {{"path", "a"}, {"content", ""}});
        return std::string(name_of(write.outcome)) + " " +
               context.call("path_info", {{"path", "a"}}).content;
      },
      true);
  scene.model->replies({ToolCall{"x", "reader", "{}"}, ToolCall{"y", "reader", "{}"}})
      .says("Done.");
  open({.tools = {reader}}).run("Go.", {});
  EXPECT_EQ(scene.model->results(), std::vector<std::string>(2, "failed a: missing"));
  std::string ids;
  for (const Event& event : events) {
    const Json json = to_json(event);
    if (json.contains("id") && json["type"] != "session") ids += string_member(json, "id") + " ";
  }
  EXPECT_EQ(ids, "x x x/1 x/1 x/2 x/2 x y y y/1 y/1 y/2 y/2 y ");
}

TEST_F(Pipeline, PartsFollowTheTextAndAreMasked) {
  const Tool drawing = tool_that("draw", [](Context& context) {
    context.attach({ResultPart::Kind::json, R"({"a":"hunter2hunter2"})"});
    context.attach({ResultPart::Kind::image, "\x89PNG", "image/png"});
    return std::string("Drawn. ");
  });
  scene.model->calls("draw").says("Done.");
  open({.tools = {drawing}}).run("Go.", {});
  EXPECT_TRUE(scene.model->results().at(0).starts_with(
      "Drawn. {\"a\":\"[secret hidden by tenon]\"}\n[image image/png, which is not shown."));
  const std::vector<ResultPart> parts = all<ResultEvent>().at(0).result.parts;
  EXPECT_FALSE(contains(parts.at(0).data, "hunter2"));
  EXPECT_TRUE(contains(parts.at(1).data, "damaged"));
}

TEST_F(Pipeline, WordsInARefusalOutlastACompactionAndAResume) {
  std::ofstream(scene.workspace() / "long") << std::string(40'000, 'x');
  scene.model->calls("bash", {{"command", "rm X"}});
  for (const int offset : {1, 2, 3})
    scene.model->calls("read_file", {{"path", "long"}, {"column", offset}});
  scene.model->says("Done.").says("A useless summary.").says("Bye.");
  open({}, "ask", [](auto&, auto&) { return Answer{Answer::no, "Don't touch X."}; }).run("Go.", {});
  Session resumed = open({.resume = ""});
  ASSERT_TRUE(resumed.compact({}));
  resumed.run("More.", {});
  EXPECT_TRUE(contains(scene.model->requests().back().messages[0].text(), "- Don't touch X."));
}

}  // namespace
}  // namespace tenon::test
