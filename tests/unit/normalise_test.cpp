#include <set>

#include "support.hpp"
#include "tenon/core/text.hpp"
#include "tenon/core/transcript.hpp"
#include "tenon/providers/wire/request_writer.hpp"

namespace tenon::test {
namespace {

std::string one_of(const std::vector<std::string>& choices) { return *rc::gen::elementOf(choices); }

Block damaged_block() {
  const std::string text =
      one_of({"", " \n", "\u3000", "words", "汉字", "\xff", "a\xe6\xb1", "\xed\xa0\x80"});
  const std::string id = one_of({"", "a", "b", "call_1", "call_2", "f.x:0", std::string(41, 'x')});
  switch (*rc::gen::resize(100, rc::gen::inRange(0, 4))) {
    case 0:
      return Text{text};
    case 1:
      return Reasoning{text, "thinking", one_of({"", "signed"})};
    case 2:
      return ToolCall{
          id, one_of({"tool", "", "a b", "\xff"}),
          one_of({"", "{}", R"({"a":1})", R"({"a":)", "[]", "null", "{\"a\":\"\xff\"}"})};
    default:
      return ToolResult{id, text, *rc::gen::element(Outcome::executed, Outcome::failed)};
  }
}

std::vector<Entry> damaged_history() {
  std::vector<Entry> history(*rc::gen::inRange<std::size_t>(0, 30));
  for (Entry& entry : history) {
    entry.message.role = *rc::gen::element(Role::user, Role::assistant);
    for (int count = *rc::gen::inRange(0, 6); count > 0; --count) {
      entry.message.blocks.push_back(damaged_block());
    }
    entry.usage.input_tokens = *rc::gen::inRange(0, 9);
  }
  return history;
}

std::vector<Entry> as_history(const Messages& messages) {
  std::vector<Entry> history;
  history.reserve(messages.size());
  for (const Message& message : messages) history.push_back({message});
  return history;
}

bool is_sound(const Block& block, Role role) {
  const auto has_words = [](const std::string& text) {
    return !is_blank(text) && is_valid_utf8(text);
  };
  return std::visit(Overloaded{[&](const Text& text) { return has_words(text.text); },
                               [&](const Reasoning& thought) {
                                 return role == Role::assistant && is_valid_utf8(thought.text) &&
                                        !(thought.text + thought.signature).empty();
                               },
                               [&](const ToolCall& call) {
                                 return role == Role::assistant && is_valid_tool_name(call.name) &&
                                        is_valid_tool_name(call.id) && call.id.size() <= 40 &&
                                        parse_json(call.arguments).is_object();
                               },
                               [&](const ToolResult& result) {
                                 return role == Role::user && has_words(result.content);
                               }},
                    block);
}

RC_GTEST_PROP(Normalise, RolesAlternateAndNothingIsEmptyOrInvalid, ()) {
  Role expected = Role::user;
  for (const Message& message : normalise(damaged_history())) {
    RC_ASSERT(message.role == expected);
    RC_ASSERT(message.blocks.size() > message.all<Reasoning>().size());
    for (const Block& block : message.blocks) RC_ASSERT(is_sound(block, message.role));
    expected = expected == Role::user ? Role::assistant : Role::user;
  }
}

RC_GTEST_PROP(Normalise, EachCallHasExactlyOneResultRightAfterIt, ()) {
  const Messages messages = normalise(damaged_history());
  std::vector<const ToolCall*> open;
  std::set<std::string> ids;
  for (const Message& message : messages) {
    RC_ASSERT(message.all<ToolResult>().size() == open.size());
    for (std::size_t i = 0; i < open.size(); ++i) {
      RC_ASSERT(std::get<ToolResult>(message.blocks[i]).call_id == open[i]->id);
      const bool is_new = ids.insert(open[i]->id).second;
      RC_ASSERT(is_new);
    }
    open = message.all<ToolCall>();
  }
  RC_ASSERT(open.empty());
}

RC_GTEST_PROP(Normalise, LosesNoCallAndNoWords, ()) {
  const auto count = [](const std::vector<Entry>& history) {
    std::size_t found = 0;
    for (const Entry& entry : history) {
      const Message& message = entry.message;
      if (message.role == Role::assistant) found += message.all<ToolCall>().size();
      found += static_cast<std::size_t>(std::ranges::count(message.blocks, Block(Text{"words"})));
    }
    return found;
  };
  const std::vector<Entry> history = damaged_history();
  RC_ASSERT(count(as_history(normalise(history))) == count(history));
}

RC_GTEST_PROP(Normalise, LeavesItsOwnOutputAlone, ()) {
  const Messages once = normalise(damaged_history());
  const bool same = normalise(as_history(once)) == once;
  RC_ASSERT(same);
}

RC_GTEST_PROP(Normalise, ATranscriptKeepsUpEntryByEntry, ()) {
  Transcript transcript;
  for (Entry& entry : damaged_history()) {
    const Messages earlier = transcript.messages();
    const Messages expected_earlier = normalise(visible_entries(transcript.entries()));
    transcript.append(std::move(entry));
    const bool is_current =
        transcript.messages() == normalise(visible_entries(transcript.entries()));
    const bool copy_is_untouched = earlier == expected_earlier;
    RC_ASSERT(is_current && copy_is_untouched);
  }
}

RC_GTEST_PROP(Normalise, ARequestIsTheSameWhateverWasWrittenBefore, ()) {
  Endpoint endpoint;
  endpoint.api = one_of({"chat", "messages", "responses"});
  const std::vector<ToolSpec> tools = {{"tool", "Does it.", {{"type", "object"}}}};
  RequestWriter writer(endpoint, wire_format(endpoint.api));
  Transcript transcript;
  for (Entry& entry : damaged_history()) {
    transcript.append(std::move(entry));
    const Request request{one_of({"", "Be brief.", "Be brief."}), transcript.messages(),
                          std::span(tools).first(*rc::gen::element(0U, 1U, 1U))};
    const std::string body = writer.write(request).json.value();
    RC_ASSERT(body ==
              RequestWriter(endpoint, wire_format(endpoint.api)).write(request).json.value());
    RC_ASSERT(parse_json(body).is_object());
  }
}

TEST(Normalise, MovesALateResultAndMakesUpALostOne) {
  const Messages messages = normalise(as_history({
      {Role::user, {Text{"Go."}, ToolResult{"orphan", "x"}}},
      {Role::assistant, {ToolCall{"a", "t", "{"}, ToolCall{"b", "t", "{}"}}},
      {Role::user, {Text{"Wait."}}},
      {Role::user, {ToolResult{"b", "late"}, ToolResult{"b", "twice"}}},
  }));
  ASSERT_EQ(messages.size(), 3U);
  ASSERT_EQ(messages[2].blocks.size(), 3U);
  EXPECT_EQ(std::get<ToolResult>(messages[2].blocks[0]).outcome, Outcome::unknown);
  EXPECT_EQ(messages[2].blocks[1], Block(ToolResult{"b", "late"}));
  EXPECT_EQ(messages[2].blocks[2], Block(Text{"Wait."}));
}

TEST(Normalise, AReusedIdKeepsEachResultWithItsOwnCall) {
  const Messages messages = normalise(as_history({
      {Role::user, {Text{"Go."}}},
      {Role::assistant, {ToolCall{"0", "t", "{}"}}},
      {Role::assistant, {ToolCall{"0", "t", "{}"}, ToolCall{"0", "t", "{}"}}},
      {Role::user, {ToolResult{"0", "second"}, ToolResult{"0", "third"}}},
  }));
  EXPECT_EQ(messages[2].all<ToolResult>().at(0)->outcome, Outcome::unknown);
  EXPECT_EQ(messages[4].all<ToolResult>().at(0)->content, "second");
  EXPECT_EQ(messages[4].all<ToolResult>().at(1)->content, "third");
}

}  // namespace
}  // namespace tenon::test
