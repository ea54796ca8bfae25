#include "support.hpp"
#include "tenon/core/text.hpp"
#include "tenon/providers/guided/guided.hpp"

namespace tenon::test {
namespace {

class InTurn final : public Provider {
 public:
  InTurn(std::vector<std::string> replies, std::vector<Request>& requests)
      : replies_(std::move(replies)), requests_(requests) {}

  Reply complete(const Request& request, const EventSink& emit, const std::stop_token&) override {
    const std::string text = replies_.at(requests_.size());
    requests_.push_back(request);
    emit(TextEvent{text});
    Reply reply{{Role::assistant, {Text{text}}}};
    reply.usage.output_tokens = 10;
    return reply;
  }

 private:
  std::vector<std::string> replies_;
  std::vector<Request>& requests_;
};

struct GuidedRewrite : testing::Test {
  GuidedRewrite() {
    ToolResult result{"a", "def f():\n  1"};
    result.facts.shows_short_code = true;
    add_step("read", result);
  }

  void add_step(const std::string& tool, const ToolResult& result) {
    request.messages.push_back({Role::assistant, {ToolCall{"a", tool, R"({"path":"a.py"})"}}});
    request.messages.push_back({Role::user, {result}});
  }

  Reply reply_to(std::vector<std::string> replies) {
    GuidedProvider provider(std::make_unique<InTurn>(std::move(replies), sent), {}, false,
                            CallFormat::blocks);
    const auto collect = [this](const Event& event) {
      if (const auto* text = std::get_if<TextEvent>(&event)) said += text->text;
    };
    return provider.complete(request, collect, {});
  }

  const Json schema = parse_json(R"({"required": ["path", "text"], "properties": {
      "path": {"type": "string"}, "text": {"type": "string"}}})");
  const std::vector<ToolSpec> tools = {
      {"read", "", Json::object(), true},
      {.name = "write", .description = "", .parameters = schema, .guided = {"W.", "text", true}}};
  Request request{"", {{Role::user, {Text{"Fix f."}, Text{"(A note.)"}}}}, tools};
  std::vector<Request> sent;
  std::string said;
};

TEST_F(GuidedRewrite, TheCodeIsAskedForInPlainWords) {
  const Reply reply =
      reply_to({R"({"name": "write", "arguments": {"path": "a.py",)", "```python\nx\n```"});
  EXPECT_EQ(sent.at(1).messages.back().text(),
            "a.py:\n```python\ndef f():\n  1\n```\n\nFix f.\nReply with the whole new file in one "
            "code block.");
  EXPECT_EQ(reply.message.all<ToolCall>().at(0)->arguments, R"({"path":"a.py","text":"x\n"})");
  EXPECT_EQ(reply.usage.output_tokens + reply.other_usage.output_tokens, 20);
  EXPECT_EQ(said, "");
}

TEST_F(GuidedRewrite, ANoteWithOutputIsNotTakenForTheTask) {
  request.messages.push_back({Role::user, {Text{"(The check failed.)\n$ make"}}});
  request.messages.push_back(request.messages[1]);
  request.messages.push_back(request.messages[2]);
  reply_to({R"({"name": "write", "arguments": {"path": "a.py",)", "```python\nx\n```"});
  EXPECT_TRUE(contains(sent.at(1).messages.back().text(), "\n\nFix f.\nReply"));
}

TEST_F(GuidedRewrite, ForAnotherFileTheModelChoosesAgain) {
  reply_to({R"({"name": "write", "arguments": {"path": "b.txt",)",
            R"({"name": "answer", "arguments": {"text": "No."}})"});
  EXPECT_EQ(sent.at(0).messages, sent.at(1).messages);
  EXPECT_NE(sent.at(0).grammar, sent.at(1).grammar);
  EXPECT_EQ(said, "No.");
}

TEST_F(GuidedRewrite, CodeThatHasChangedSinceItWasReadIsNotShown) {
  add_step("write", {"a", "Done."});
  request.messages.push_back({Role::assistant, {ToolCall{"a", "read", R"({"path":"b.py"})"}}});
  request.messages.push_back(request.messages[2]);
  reply_to({R"({"name": "write", "arguments": {"path": "a.py",)", "No."});
  EXPECT_EQ(sent.at(0).messages, sent.at(1).messages);
}

TEST_F(GuidedRewrite, ABlockThatIsCutOffIsNotWritten) {
  const Reply reply =
      reply_to({R"({"name": "write", "arguments": {"path": "a.py",)", "```python\nx\n"});
  EXPECT_FALSE(try_parse_json(reply.message.all<ToolCall>().at(0)->arguments));
}

}  // namespace
}  // namespace tenon::test
