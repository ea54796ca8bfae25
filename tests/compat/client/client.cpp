// A program written against the headers of tenon 0.1.0. It uses every public name in them.
//
// NEVER EDIT THIS FILE. It stands for the programs that users have written: if it no longer
// compiles or passes, the library has broken them. A test pins its SHA-256.
//
// Usage: client FOLDER, where FOLDER is empty.
#include <tenon/app/assistant.hpp>
#include <tenon/core/argument.hpp>
#include <tenon/core/error.hpp>
#include <tenon/core/event.hpp>
#include <tenon/core/json.hpp>
#include <tenon/core/make_tool.hpp>
#include <tenon/core/message.hpp>
#include <tenon/core/messages.hpp>
#include <tenon/core/provider.hpp>
#include <tenon/core/question.hpp>
#include <tenon/core/scripted_provider.hpp>
#include <tenon/core/task.hpp>
#include <tenon/core/tool.hpp>
#include <tenon/tenon.hpp>

// The standard headers come second, so that tenon's must compile without them.
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <set>

// This file can't follow later changes to the project's lint rules.
// NOLINTBEGIN

#define CHECK(...) client::check(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __LINE__)

namespace client {

struct Colour {
  std::string name;
};

}  // namespace client

template <>
struct tenon::Argument<client::Colour> {
  static Json schema() { return {{"type", "string"}, {"enum", Json::array({"red", "blue"})}}; }
  static client::Colour parse(std::string_view name, const Json& value) {
    if (value != "red" && value != "blue") throw_wrong_type(name, "a colour", value);
    return {value.get<std::string>()};
  }
};

namespace client {

using namespace tenon;
using namespace std::chrono_literals;
namespace files = std::filesystem;

int checks = 0;
int failures = 0;

void check(bool holds, const char* what, int line) {
  ++checks;
  if (holds) return;
  ++failures;
  std::cerr << "client.cpp:" << line << ": " << what << '\n';
}

bool has_text(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// The message of the exception that `work` throws, or nothing.
template <class Exception, class Work>
std::optional<std::string> thrown(Work work) {
  try {
    work();
  } catch (const Exception& error) {
    return error.what();
  }
  return std::nullopt;
}

std::stop_token stopped_token() {
  std::stop_source source;
  source.request_stop();
  return source.get_token();
}

void use_json() {
  static_assert(std::is_same_v<Json, nlohmann::ordered_json>);
  static_assert(std::is_base_of_v<std::runtime_error, JsonError>);
  const Json value = parse_json(R"({"z": "text", "a": [1, 2], "n": 7})");
  CHECK(to_text(value) == R"({"z":"text","a":[1,2],"n":7})");
  CHECK(has_text(to_indented_text(value), "\n") && parse_json(to_indented_text(value)) == value);
  CHECK(member(value, "n") == 7 && member(value, "missing").is_null());
  CHECK(array_member(value, "a").size() == 2 && array_member(value, "z").empty());
  CHECK(string_member(value, "z") == "text" && string_member(value, "n").empty());
  CHECK(integer_member(value, "n") == 7 && integer_member(value, "z") == 0);
  CHECK(try_parse_json("[]").has_value() && !try_parse_json("[").has_value());
  const std::size_t depth = kMaxJsonDepth + 10;
  CHECK(thrown<JsonError>([&] { parse_json(std::string(depth, '[') + std::string(depth, ']')); }));
  CHECK(std::string(JsonError("bad").what()) == "bad");
}

void use_errors() {
  static_assert(std::is_base_of_v<std::runtime_error, Error>);
  static_assert(std::is_base_of_v<std::runtime_error, ToolError>);
  static_assert(std::is_base_of_v<std::runtime_error, Interrupted>);
  std::string names;
  for (const ErrorKind kind : {ErrorKind::config, ErrorKind::auth, ErrorKind::quota,
                               ErrorKind::rate_limit, ErrorKind::network, ErrorKind::context,
                               ErrorKind::provider, ErrorKind::refusal, ErrorKind::storage}) {
    names += std::string(name_of(Error(kind, "").kind())) + " ";
  }
  CHECK(names == "config auth quota rate_limit network context provider refusal storage ");

  TransientError busy(ErrorKind::rate_limit, "old", TransientError::Wait(5ms));
  Error& general = busy;
  general.reword("new");
  CHECK(std::string(busy.what()) == "new" && busy.kind() == ErrorKind::rate_limit);
  CHECK(busy.wait() == 5ms && !TransientError(ErrorKind::network, "down").wait());
  CHECK(thrown<ToolError>([] { throw Refusal("no"); }) == "no");
  CHECK(std::string(Interrupted("stop").what()) == "stop" && *Interrupted().what() != '\0');
  CHECK(thrown<Interrupted>([] { throw_if_stopped(stopped_token()); }));
  CHECK(!thrown<Interrupted>([] { throw_if_stopped({}); }));
}

/// Has no fallback case, so a new alternative in Block does not compile.
std::string describe_block(const Block& block) {
  static_assert(std::variant_size_v<Block> == 4);
  return std::visit(
      Overloaded{
          [](const Text& text) { return text.text + text.wire_fields; },
          [](const Reasoning& thought) { return thought.text + thought.field + thought.signature; },
          [](const ToolCall& call) {
            return call.id + call.name + call.arguments + call.wire_fields;
          },
          [](const ToolResult& result) {
            return result.call_id + result.content + std::string(name_of(result.outcome));
          }},
      block);
}

void use_message() {
  const Message by_position{Role::assistant,
                            {Text{"a", "b"}, Reasoning{"c", "d", "e"}, ToolCall{"f", "g", "h", "i"},
                             ToolResult{"j", "k", Outcome::denied}, Text{"l"}},
                            "m"};
  const Message by_name{
      .role = Role::assistant,
      .blocks = {Text{.text = "a", .wire_fields = "b"},
                 Reasoning{.text = "c", .field = "d", .signature = "e"},
                 ToolCall{.id = "f", .name = "g", .arguments = "h", .wire_fields = "i"},
                 ToolResult{.call_id = "j", .content = "k", .outcome = Outcome::denied},
                 Text{.text = "l"}},
      .model = "m"};
  CHECK(by_position == by_name && by_name != Message{} && Message{}.role == Role::user);
  std::string all;
  for (const Block& block : by_position.blocks) all += describe_block(block);
  CHECK(all == "abcdefghijkdeniedl" && by_position.model == "m");
  CHECK(by_name.text() == "a\n\nl" && by_name.all<Text>().size() == 2);
  CHECK(*by_name.all<ToolCall>().at(0) == ToolCall{"f", "g", "h", "i"});
  CHECK(ToolResult{"id", "content"}.outcome == Outcome::executed);
  CHECK(Reasoning{"", std::string(kReasoningDetails)}.field == "reasoning_details");

  std::string names;
  for (const Outcome outcome : {Outcome::executed, Outcome::failed, Outcome::denied,
                                Outcome::cancelled, Outcome::unknown}) {
    names += std::string(name_of(outcome)) + " ";
  }
  CHECK(names == "executed failed denied cancelled unknown ");

  Usage usage{1, 2, 3};
  usage += Usage{.input_tokens = 10, .output_tokens = 20, .cached_tokens = 30};
  CHECK(usage.input_tokens == 11 && usage.output_tokens == 22 && usage.cached_tokens == 33);
  CHECK(to_json(usage)["cached_tokens"] == 33);
}

void use_messages() {
  static_assert(std::forward_iterator<Messages::Iterator>);
  static_assert(std::is_same_v<Messages::Iterator::value_type, Message>);
  static_assert(std::is_same_v<Messages::Iterator::difference_type, std::ptrdiff_t>);
  Messages messages{Message{Role::user, {Text{"one"}}}};
  messages.push_back({Role::assistant, {Text{"two"}}});
  CHECK(Messages().empty() && messages.size() == 2 && messages.back().text() == "two");
  Messages copy = messages;
  CHECK(copy == messages);
  copy.edit(0).blocks = {Text{"changed"}};
  CHECK(copy != messages && messages[0].text() == "one" && copy[0].text() == "changed");
  Messages::Iterator place = messages.begin();
  CHECK((*place++).text() == "one" && (*place).text() == "two" && ++place == messages.end());
}

void use_task() {
  const TaskStep step{ToolCall{"id", "tool", "{}"}, Outcome::failed};
  const TaskState by_position{"goal",
                              TaskStatus::failed,
                              3,
                              {step},
                              "answer",
                              Usage{1, 2, 0},
                              Error(ErrorKind::quota, "spent")};
  const TaskState by_name{.goal = "goal",
                          .status = TaskStatus::failed,
                          .steps_used = 3,
                          .steps = {TaskStep{.call = step.call, .outcome = step.outcome}},
                          .answer = "answer",
                          .usage = {1, 2, 0},
                          .error = Error(ErrorKind::quota, "spent")};
  Json json = to_json(Event(DoneEvent{by_position}));
  CHECK(json == to_json(Event(DoneEvent{.task = by_name})));
  CHECK(json["type"] == "done" && json["goal"] == "goal" && json["status"] == "failed");
  CHECK(json["steps_used"] == 3 && json["answer"] == "answer" && json["error"]["kind"] == "quota");
  CHECK(json["steps"][0]["tool"] == "tool" && json["usage"]["output_tokens"] == 2);
  CHECK(name_of(TaskState{"goal"}.status) == "done" && name_of(TaskStatus::done) == "done");
  CHECK(name_of(TaskStatus::stopped) == "stopped");
  CHECK(name_of(TaskStatus::interrupted) == "interrupted");
}

/// Both events must print as `expected` does. Later releases may print more fields.
void same_event(const Event& by_position, const Event& by_name, std::string_view expected) {
  const Json printed = to_json(by_position);
  const Json wanted = parse_json(expected);
  CHECK(printed == to_json(by_name));
  for (const auto& field : wanted.items()) CHECK(member(printed, field.key()) == field.value());
}

void use_events() {
  same_event(SessionEvent{"i", "w", "m", "s"},
             SessionEvent{.id = "i", .workspace = "w", .model = "m", .sandbox = "s"},
             R"({"type": "session", "id": "i", "workspace": "w", "model": "m", "sandbox": "s"})");
  same_event(StepEvent{1, 2}, StepEvent{.step = 1, .max_steps = 2},
             R"({"type": "step", "step": 1, "max_steps": 2})");
  same_event(TextEvent{"t"}, TextEvent{.text = "t"}, R"({"type": "text", "text": "t"})");
  same_event(ReasoningEvent{"t"}, ReasoningEvent{.text = "t"},
             R"({"type": "reasoning", "text": "t"})");
  const ToolCall call{"i", "t", R"({"a": 1})"};
  same_event(CallEvent{call}, CallEvent{.call = call},
             R"({"type": "tool_call", "id": "i", "tool": "t", "arguments": {"a": 1}})");
  const ToolResult result{"i", "c", Outcome::failed};
  same_event(ResultEvent{"t", result, 5ms, true},
             ResultEvent{.tool = "t", .result = result, .time = 5ms, .writes = true},
             R"({"type": "tool_result", "id": "i", "tool": "t", "outcome": "failed",
                 "content": "c", "ms": 5})");
  CHECK(ResultEvent{"t", result, 5ms, true}.writes && !ResultEvent{"t", result, 5ms}.writes);
  same_event(OutputEvent{"t"}, OutputEvent{.text = "t"}, R"({"type": "output", "text": "t"})");
  static_assert(OutputEvent::kMaxBytes > 0);
  same_event(PlanEvent{{PlanItem{"t", "done"}}},
             PlanEvent{.items = {PlanItem{.text = "t", .status = "done"}}},
             R"({"type": "plan", "items": [{"text": "t", "status": "done"}]})");
  same_event(NoticeEvent{NoticeEvent::Kind::retry, "m"},
             NoticeEvent{.kind = NoticeEvent::Kind::retry, .message = "m"},
             R"({"type": "notice", "kind": "retry", "message": "m"})");
  same_event(warning("m"), NoticeEvent{NoticeEvent::Kind::warning, "m"}, R"({"kind": "warning"})");
  same_event(repair("m"), NoticeEvent{NoticeEvent::Kind::repair, "m"}, R"({"kind": "repair"})");
  CHECK(name_of(NoticeEvent::Kind::compaction) == "compaction");
  same_event(ProgressEvent{"m", 1, 2}, ProgressEvent{.message = "m", .done = 1, .total = 2},
             R"({"type": "progress", "message": "m", "done": 1, "total": 2})");

  std::vector<std::size_t> reached;
  const EventSink sink = [&](const Event& event) {
    reached.push_back(std::get<ProgressEvent>(event).done);
  };
  ProgressMeter meter(sink, "Copying", 1'000'000);
  for (const std::size_t done : {500'000U, 500'001U, 1'000'000U}) meter.reach(done);
  CHECK(reached == std::vector<std::size_t>{500'000, 1'000'000});
}

void use_arguments() {
  CHECK(Argument<std::string>::schema()["type"] == "string");
  CHECK(Argument<std::string>::parse("a", "text") == "text");
  CHECK(Argument<Path>::schema()["type"] == "string" &&
        Argument<Path>::parse("a", "p").text == "p");
  CHECK(Argument<bool>::schema()["type"] == "boolean" && Argument<bool>::parse("a", true));
  CHECK(Argument<int>::schema()["type"] == "integer" && Argument<int>::parse("a", -3) == -3);
  CHECK(Argument<Positive>::schema()["type"] == "integer");
  CHECK(Argument<Positive>::parse("a", 4).value == 4 && Positive{}.value == 1);
  CHECK(Argument<double>::schema()["type"] == "number" && Argument<double>::parse("a", 0.5) == 0.5);
  CHECK(Argument<std::vector<int>>::schema()["items"]["type"] == "integer");
  CHECK(Argument<std::vector<int>>::parse("a", Json::array({1, 2})) == std::vector{1, 2});
  CHECK(Argument<std::optional<int>>::schema() == Argument<int>::schema());
  CHECK(!Argument<std::optional<int>>::parse("a", Json()));
  const auto error = thrown<ToolError>([] { Argument<Positive>::parse("depth", 0); });
  CHECK(has_text(error.value_or(""), "depth"));
  static_assert(kIsOptional<std::optional<Path>> && !kIsOptional<Path>);
  CHECK(value_or(Positive{2}, 9) == 2 && value_or(Positive{.value = 3}, 9) == 3);
  CHECK(value_or(std::nullopt, 9) == 9);
  CHECK(path_text(Path{"a"}) == "a" && path_text(std::optional(Path{.text = "b"})) == "b");
  CHECK(path_text(std::optional<Path>()) == ".");
}

struct PaintArgs {
  Path from;
  std::optional<Path> to;
  std::string command;
  std::string right;
  std::vector<Colour> colours;
  std::optional<Positive> coats;
};

struct NoArgs {};

struct NoteArgs {
  Path path;
  std::string text;
};

void use_make_tool() {
  const Tool paint = make_tool(
      "paint", "Paint a file.",
      {reads("from", &PaintArgs::from, "Source"), writes("to", &PaintArgs::to, "Target"),
       runs("command", &PaintArgs::command, "Command"),
       affects("right", &PaintArgs::right, "Right",
               [](const std::string& right) {
                 return std::vector<Effect>{{Effect::Kind::need, right},
                                            {Effect::Kind::program, "painter"},
                                            {.kind = Effect::Kind::outside, .target = "shop"}};
               }),
       arg("colours", &PaintArgs::colours, "Colours"), arg("coats", &PaintArgs::coats)},
      [](const PaintArgs& args, Context&) { return args.colours.at(0).name; },
      [](const PaintArgs& args) { return "Paint " + args.from.text; });
  CHECK(paint.spec.name == "paint" && paint.spec.description == "Paint a file.");
  CHECK(paint.source == "program" && !paint.spec.only_reads);
  CHECK(member(paint.spec.parameters, "required") ==
        Json::array({"from", "command", "right", "colours"}));
  CHECK(signature(paint.spec).starts_with("paint(from: string, to?: string"));

  Json given = parse_json(
      R"({"from": "a", "to": "b", "command": "ls", "right": "network", "colours": ["red"]})");
  const Action action = paint.prepare(given);
  CHECK(action.effects == std::vector<Effect>{{Effect::Kind::read, "a"},
                                              {Effect::Kind::write, "b"},
                                              {Effect::Kind::command, "ls"},
                                              {Effect::Kind::need, "network"},
                                              {Effect::Kind::program, "painter"},
                                              {Effect::Kind::outside, "shop"}});
  CHECK(action.effects.at(3).kind == Effect::Kind::need &&
        action.effects.at(3).target == "network");
  Context context;
  const std::string preview = action.preview();
  const std::string result = action.run(context);
  CHECK(preview == "Paint a" && result == "red" && action.repairs.empty());
  given["colours"][0] = "green";
  CHECK(has_text(thrown<ToolError>([&] { paint.prepare(given); }).value_or(""), "colours[0]"));
  CHECK(thrown<ToolError>([&] { paint.prepare(Json::object()); }));

  // A handler may return anything that converts to a string.
  const Tool hello =
      make_tool<NoArgs>("hello", "Greet.", {}, [](const NoArgs&, Context&) { return "Hello."; });
  CHECK(hello.prepare(Json::object()).run(context) == "Hello.");

  const ParameterSpec spec{"text", "Words", Argument<std::string>::schema(), true};
  const auto parse = [](const Json& value, NoteArgs& args) {
    args.text = value.get<std::string>();
  };
  const auto effects = [](const NoteArgs& args) {
    return std::vector<Effect>{{Effect::Kind::read, args.text}};
  };
  const Parameter<NoteArgs> by_position{spec, parse, effects, true};
  const Parameter<NoteArgs> by_name{.spec = {.name = spec.name,
                                             .description = spec.description,
                                             .schema = spec.schema,
                                             .required = spec.required},
                                    .parse = parse,
                                    .effects = effects,
                                    .is_read = true};
  const std::function<std::string(const NoteArgs&, Context&)> echo = [](auto& args, auto&) {
    return args.text;
  };
  for (const Parameter<NoteArgs>& parameter : {by_position, by_name}) {
    const Tool tool = make_tool("echo", "Echo.", {parameter}, echo);
    CHECK(tool.spec.only_reads && tool.prepare({{"text", "hi"}}).run(context) == "hi");
  }
}

void use_tool() {
  CHECK(is_valid_tool_name("a_b-1") && !is_valid_tool_name("a b"));
  CHECK(kNothingFound == "[No ");
  const Json schema = {{"type", "object"}, {"properties", Json::object()}};
  const ToolSpec spec{"n", "d", schema, true, false, true};
  CHECK(spec == ToolSpec{.name = "n",
                         .description = "d",
                         .parameters = schema,
                         .only_reads = true,
                         .outlasts_compaction = false,
                         .organises = true});
  CHECK(spec != ToolSpec{"n", "d", schema});

  const Context plain{};
  CHECK(plain.max_result_bytes == kMaxResultBytes && plain.may_show("a"));
  CHECK(plain.emit && !plain.read && !plain.write && !plain.delegate);

  std::string log;
  const auto may_show = [](std::string_view path) { return path != "hidden"; };
  const auto emit = [&](const Event& event) { log += std::get<OutputEvent>(event).text; };
  const auto read = [](const std::string& path) { return "<" + path + ">"; };
  const auto write = [&](const std::string& path, std::string_view bytes) {
    log += path + std::string(bytes);
  };
  const auto delegate = [](const std::string& job) { return job + "!"; };
  std::vector<Context> contexts = {
      Context{stopped_token(), 7, may_show, emit, read, write, delegate},
      Context{.stop = stopped_token(),
              .max_result_bytes = 7,
              .may_show = may_show,
              .emit = emit,
              .read = read,
              .write = write,
              .delegate = delegate}};
  const auto preview = [] { return std::string("preview"); };
  const auto run = [](Context& context) -> std::string {
    CHECK(context.stop.stop_requested() && context.max_result_bytes == 7);
    CHECK(!context.may_show("hidden"));
    context.emit(OutputEvent{"out "});
    context.write("b", context.read("a"));
    return context.delegate("job");
  };
  const std::vector<Tool> tools = {
      Tool{spec,
           [&](const Json&) {
             return Action{{{Effect::Kind::read, "a"}}, preview, run, {"fixed"}};
           },
           "mine"},
      Tool{.spec = spec,
           .prepare =
               [&](const Json&) {
                 return Action{.effects = {{Effect::Kind::read, "a"}},
                               .preview = preview,
                               .run = run,
                               .repairs = {"fixed"}};
               },
           .source = "mine"}};
  for (std::size_t i = 0; i < tools.size(); ++i) {
    log.clear();
    const Action action = tools[i].prepare(Json::object());
    CHECK(action.run(contexts[i]) == "job!" && log == "out b<a>" && tools[i].source == "mine");
    CHECK(action.preview() == "preview" && action.repairs.at(0) == "fixed");
  }
}

void use_scripted_provider() {
  const std::vector<ToolSpec> specs = {{"n", "d", Json::object()}};
  const Messages messages{Message{Role::user, {ToolResult{"id", "content"}}}};
  const Request by_position{"system", messages, specs, false, Json::object(), 9};
  const Request by_name{.system = "system",
                        .messages = messages,
                        .tools = specs,
                        .may_call = false,
                        .reply_schema = Json::object(),
                        .max_output_tokens = 9};
  ScriptedProvider scripted;
  scripted.says("Hi.").calls("a").calls("b", {{"n", 1}}).replies({Text{"x"}, Text{"y"}});
  Provider& model = scripted;
  std::string streamed;
  const EventSink sink = [&](const Event& event) { streamed += std::get<TextEvent>(event).text; };
  CHECK(model.complete(by_position, sink, {}).message.text() == "Hi." && streamed == "Hi.");
  CHECK(model.complete(by_name, sink, {}).message.all<ToolCall>().at(0)->arguments == "{}");
  CHECK(model.complete(by_name, sink, {}).message.all<ToolCall>().at(0)->name == "b");
  CHECK(thrown<Interrupted>([&] { model.complete(by_name, sink, stopped_token()); }));
  CHECK(model.complete(by_name, sink, {}).message.blocks.size() == 2);
  CHECK(scripted.requests().size() == 4);
  for (const Request& request : scripted.requests()) {
    CHECK(request.system == "system" && request.messages == messages && !request.may_call);
    CHECK(request.tools.size() == 1 && request.tools[0] == specs[0]);
    CHECK(request.reply_schema.is_object() && request.max_output_tokens == 9);
  }
  CHECK(scripted.results() == std::vector<std::string>{"content"});
  CHECK(thrown<Error>([&] { model.complete(by_name, sink, {}); }));
  const Request least{"system", messages};
  CHECK(least.may_call && least.tools.empty() && least.reply_schema.is_null());
}

/// A home and a workspace of their own.
class Place {
 public:
  explicit Place(files::path home) : home_(std::move(home)) {
    files::create_directories(workspace());
  }

  files::path workspace() const { return home_ / "work"; }

  std::string content(const char* name) const {
    std::ifstream file(workspace() / name);
    return file ? std::string(std::istreambuf_iterator<char>(file), {}) : "missing";
  }

  AssistantOptions options(const std::string& mode, std::shared_ptr<Provider> model) const {
    return {.settings = {{"workspace", workspace().string()}, {"mode", mode}},
            .provider = std::move(model),
            .environment = {{{"HOME", home_.string()}, {"PATH", "/usr/bin:/bin"}}}};
  }

 private:
  files::path home_;
};

/// Overrides only what the first release asked for.
class OwnModel : public Provider {
 public:
  Reply complete(const Request& request, const EventSink& emit,
                 const std::stop_token& stop) override {
    throw_if_stopped(stop);
    const std::string prompt = request.messages.back().text();
    if (prompt.ends_with("Fail.")) throw Error(ErrorKind::quota, "No credit.");
    if (prompt.ends_with("Refuse.")) return {{Role::assistant, {}}, Reply::Ending::refused};
    CHECK(has_text(request.system, "Be brief.") && request.may_call && !request.tools.empty());
    emit(ReasoningEvent{"Hm."});
    emit(TextEvent{"Yes."});
    return {.message = {Role::assistant, {Reasoning{"Hm.", "reasoning"}, Text{"Yes."}}},
            .ending = Reply::Ending::complete,
            .usage = {10, 2, 1},
            .other_usage = {5, 1, 0}};
  }
};

void use_own_provider(const Place& place) {
  const Reply cut{{Role::assistant, {}}, Reply::Ending::truncated, {1, 0, 0}, {2, 0, 0}};
  CHECK(cut.ending != Reply{}.ending && Reply{}.message.role == Role::assistant);
  CHECK(cut.usage.input_tokens == 1 && cut.other_usage.input_tokens == 2);

  std::string streamed;
  const AssistantOptions base = place.options("ask", std::make_shared<OwnModel>());
  const EventSink sink = [&](const Event& event) {
    std::visit(Overloaded{[&](const TextEvent& text) { streamed += text.text; },
                          [&](const ReasoningEvent& thought) { streamed += thought.text; },
                          [](const auto&) {}},
               event);
  };
  Assistant assistant(
      AssistantOptions{base.settings, std::vector<Tool>(), "Be brief.", base.provider, sink,
                       Asker(), base.environment, std::nullopt, false},
      std::stop_token());
  const TaskState task = assistant.run("Agree.");
  CHECK(task.status == TaskStatus::done && task.goal == "Agree." && task.answer == "Yes.");
  CHECK(task.steps_used == 1 && task.usage.input_tokens == 15 && streamed == "Hm.Yes.");
  const TaskState failed = assistant.run("Fail.");
  CHECK(failed.status == TaskStatus::failed && failed.error.value().kind() == ErrorKind::quota);
  CHECK(assistant.run("Refuse.").error.value().kind() == ErrorKind::refusal);
  CHECK(assistant.run("Agree.", stopped_token()).status == TaskStatus::interrupted);
}

std::string write_note(const NoteArgs& args, Context& context) {
  if (args.text == "wrong") throw ToolError("Try other words.");
  if (args.text == "forbidden") throw Refusal("Not those words.");
  context.write(args.path.text, args.text);
  return "Noted " + context.read(args.path.text);
}

void use_assistant(const Place& place) {
  static_assert(std::is_nothrow_move_constructible_v<Assistant>);
  static_assert(std::is_nothrow_move_assignable_v<Assistant>);
  const auto model = std::make_shared<ScriptedProvider>();
  for (const char* text : {"first", "second", "wrong", "forbidden"}) {
    model->calls("note", {{"path", "a"}, {"text", text}});
  }
  model->calls("bash", {{"command", "cp a b"}}).says("Done.");

  std::vector<Question> questions;
  std::vector<Event> events;
  AssistantOptions options = place.options("ask", model);
  options.tools = {make_tool("note", "Write a note.",
                             {writes("path", &NoteArgs::path), arg("text", &NoteArgs::text)},
                             write_note, [](const NoteArgs& args) { return "Note " + args.text; })};
  options.instructions = "Take notes.";
  options.on_event = [&](const Event& event) { events.push_back(event); };
  options.ask = [&](const Question& question, const std::stop_token&) -> Answer {
    questions.push_back(question);
    if (question.preview == "Note first") return {Answer::no, "Say second."};
    const Answer::Choice choice = question.tool == "note" ? Answer::always : Answer::yes;
    return {.choice = choice, .words = ""};
  };
  options.reads_configuration = true;

  Assistant first(options);
  CHECK(!first.undo());
  Assistant assistant = std::move(first);
  const TaskState task = assistant.run("Write.");
  CHECK(task.status == TaskStatus::done && task.answer == "Done." && !task.error);
  std::vector<Outcome> outcomes;
  for (const TaskStep& step : task.steps) outcomes.push_back(step.outcome);
  CHECK(outcomes == std::vector{Outcome::denied, Outcome::executed, Outcome::failed,
                                Outcome::denied, Outcome::executed});
  CHECK(has_text(model->results().at(0), "Say second."));
  CHECK(model->results().at(1) == "Noted second");
  CHECK(has_text(model->results().at(2), "Try other words."));
  CHECK(place.content("a") == "second" && place.content("b") == "second");
  CHECK(questions.size() == 3 && questions.at(2).tool == "bash");
  CHECK(questions.at(0).caution.empty() && !questions.at(0).always.empty());
  CHECK(Question{"t", "p", "c", "a"}.caution == "c" && Answer{}.choice == Answer::no);
  CHECK(Question{.tool = "t", .preview = "p", .caution = "c", .always = "a"}.always == "a");

  const std::string id = assistant.session_id();
  std::set<std::string> open_calls;
  std::size_t results = 0;
  for (const Event& event : events) {
    if (const auto* session = std::get_if<SessionEvent>(&event)) CHECK(session->id == id);
    if (const auto* started = std::get_if<CallEvent>(&event)) open_calls.insert(started->call.id);
    if (const auto* ended = std::get_if<ResultEvent>(&event)) {
      results += open_calls.erase(ended->result.call_id);
    }
  }
  CHECK(results == 5 && open_calls.empty());
  CHECK(std::get<DoneEvent>(events.back()).task.answer == "Done.");

  assistant = Assistant(place.options("ask", model));  // Closes the session, so that it can resume.
  options.resume = id;
  Assistant resumed(options);
  model->says("Again.");
  CHECK(resumed.session_id() == id && resumed.run("Go on.").answer == "Again.");
  CHECK(model->results().at(1) == "Noted second");
  CHECK(resumed.undo(std::stop_token()) && !resumed.undo());
  CHECK(place.content("a") == "missing" && place.content("b") == "missing");

  options.settings.emplace("no_such_setting", "1");
  CHECK(thrown<Error>([&] { Assistant{options}; }));
}

}  // namespace client

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const std::filesystem::path folder = argv[1];
  client::use_json();
  client::use_errors();
  client::use_message();
  client::use_messages();
  client::use_task();
  client::use_events();
  client::use_arguments();
  client::use_make_tool();
  client::use_tool();
  client::use_scripted_provider();
  client::use_own_provider(client::Place(folder / "own"));
  client::use_assistant(client::Place(folder / "scripted"));
  std::cout << client::checks << " checks, " << client::failures << " failed\n";
  return client::failures == 0 ? 0 : 1;
}

// NOLINTEND
