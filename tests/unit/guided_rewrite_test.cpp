#include "support.hpp"
#include "tenon/core/render.hpp"
#include "tenon/core/text.hpp"
#include "tenon/core/transcript.hpp"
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
                            CallFormat::blocks, "Use tools.");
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
  const std::string head = R"({"name": "write", "arguments": {"path": "a.py",)";
  Request request{"Use tools.",
                  {{Role::user, {Text{"Fix f."}, Text{.text = "A note.", .is_note = true}}}},
                  tools};
  std::vector<Request> sent;
  std::string said;
};

TEST_F(GuidedRewrite, ALaterReadOfOneFunctionIsWhatIsRewritten) {
  ToolResult function{"b", "def g():\n  2"};
  function.facts.shows_short_code = true;
  request.messages.push_back(
      {Role::assistant, {ToolCall{"b", "read", R"({"path":"a.py","offset":9,"limit":2})"}}});
  request.messages.push_back({Role::user, {function}});
  reply_to({head, "```python\nx\n```"});
  EXPECT_TRUE(sent.at(1).messages.back().text().starts_with("a.py:\n```python\ndef g():"));
}

TEST_F(GuidedRewrite, TheCodeIsAskedForInPlainWords) {
  const Reply reply = reply_to({head, "```python\nx\n```"});
  EXPECT_EQ(sent.at(1).messages.back().text(),
            "a.py:\n```python\ndef f():\n  1\n```\n\nFix f.\nReply with the whole new file in one "
            "code block.");
  EXPECT_TRUE(sent.at(1).grammar.starts_with("root ::= code"));
  EXPECT_EQ(reply.message.all<ToolCall>().at(0)->arguments, R"({"path":"a.py","text":"x\n"})");
  EXPECT_EQ(reply.usage.output_tokens + reply.other_usage.output_tokens, 20);
  EXPECT_EQ(said, "");
}

TEST_F(GuidedRewrite, APromptAndOneFileNeedNoHistory) {
  request.messages.edit(0).blocks = {Text{.text = "Files: a.py", .is_boilerplate = true},
                                     Text{"Fix f."}};
  request.system += "\n\nIndent by two.";
  request.sample = 2;
  reply_to({head, "```python\nx\n```"});
  EXPECT_EQ(sent.at(1).system, "Indent by two.");
  EXPECT_EQ(sent.at(1).sample, 2);
  EXPECT_TRUE(sent.at(1).grammar.starts_with("root ::= line* code"));
  ASSERT_EQ(sent.at(1).messages.size(), 1);
  EXPECT_TRUE(contains(sent.at(1).messages.back().text(), "  1\n```\n\nFix f.\n"));
}

TEST_F(GuidedRewrite, WhateverElseTheModelWasToldStays) {
  const auto keeps_history = [&](std::vector<Block> blocks) {
    sent.clear();
    request.messages.edit(0).blocks = std::move(blocks);
    reply_to({head, "```python\nx\n```"});
    return sent.at(1).system == sent.at(0).system && sent.at(1).messages.size() > 1;
  };
  EXPECT_FALSE(keeps_history({Text{"Fix f."}}));
  EXPECT_TRUE(keeps_history({Text{"(The user ran a command.)"}, Text{"Fix f."}}));
  EXPECT_TRUE(keeps_history({Text{std::string(3000, 'a')}}));
  EXPECT_TRUE(keeps_history({Text{"Fix f.", "", {Image()}}}));
  std::get<ToolResult>(request.messages.edit(2).blocks[0]).facts.instruction_bytes = 1;
  EXPECT_TRUE(keeps_history({Text{"Fix f."}}));
  std::get<ToolResult>(request.messages.edit(2).blocks[0]).facts.instruction_bytes = 0;
  request.messages.push_back(request.messages[1]);
  request.messages.push_back(request.messages[2]);
  EXPECT_TRUE(keeps_history({Text{"Fix f."}}));
}

TEST_F(GuidedRewrite, TextBeforeTheBlockIsNotWritten) {
  const Reply reply = reply_to({head, "\nHere is `a.py`:\n```python\nx\n```\n"});
  EXPECT_EQ(reply.message.all<ToolCall>().at(0)->arguments, R"({"path":"a.py","text":"x\n"})");
  EXPECT_EQ(said, "");
}

TEST_F(GuidedRewrite, ACopyOfTheCodeIsSampledAgainOnce) {
  const std::string copy = "a.py:\n```python\ndef f():\n  1\n```\n";
  const Reply reply = reply_to({head, copy, "```python\nx\n```"});
  EXPECT_EQ(reply.message.all<ToolCall>().at(0)->arguments, R"({"path":"a.py","text":"x\n"})");
  EXPECT_EQ(reply.usage.output_tokens + reply.other_usage.output_tokens, 30);
  EXPECT_GT(sent.at(2).sample, 0);
  sent.clear();
  reply_to({head, copy, copy});
  EXPECT_EQ(sent.size(), 3);
}

TEST_F(GuidedRewrite, APromptInBracketsIsTheTask) {
  const std::vector<Entry> entries = {{{Role::user, {Text{"(1) Fix f()"}}}, Entry::Kind::prompt},
                                      {{Role::user, {Text{"Files: a.py"}}}, Entry::Kind::note}};
  request.messages.edit(0) = normalise(entries)[0];
  reply_to({head, "```python\nx\n```"});
  EXPECT_TRUE(contains(sent.at(1).messages.back().text(), "\n\n(1) Fix f()\nReply"));
}

TEST(ShortCode, AResultWithMoreOrLessThanTheFileIsNotRewritten) {
  const auto stays = [](ToolResult result, std::size_t max_bytes = 10'000) {
    result.content = std::string(500, 'a');
    result.facts.shows_short_code = true;
    return render_for_model(std::move(result), {}, max_bytes, Redactor()).facts.shows_short_code;
  };
  EXPECT_TRUE(stays({}));
  EXPECT_TRUE(stays({"", "", {}, {{ResultPart::Kind::instructions, "Use tabs."}}}));
  EXPECT_FALSE(stays({"", "", {}, {{ResultPart::Kind::notice, "[From a hook: x]"}}}));
  EXPECT_FALSE(stays({"", "", {}, {}, {.replaced = true}}));
  EXPECT_FALSE(stays({}, 300));
}

TEST_F(GuidedRewrite, ANoteWithOutputIsNotTakenForTheTask) {
  request.messages.push_back({Role::user, {Text{.text = "$ make", .is_note = true}}});
  request.messages.push_back(request.messages[1]);
  request.messages.push_back(request.messages[2]);
  reply_to({head, "```python\nx\n```"});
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
  reply_to({head, "No."});
  EXPECT_EQ(sent.at(0).messages, sent.at(1).messages);
}

TEST_F(GuidedRewrite, ABlockThatIsCutOffIsNotWritten) {
  const Reply reply = reply_to({head, "```python\nx\n"});
  EXPECT_FALSE(try_parse_json(reply.message.all<ToolCall>().at(0)->arguments));
}

}  // namespace
}  // namespace tenon::test
