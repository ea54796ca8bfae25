#include "support.hpp"
#include "tenon/providers/presets.hpp"
#include "tenon/providers/repair/repairing.hpp"
#include "tenon/providers/wire/request_parts.hpp"

namespace tenon::test {
namespace {

std::string preset_name_at(const std::string& url) {
  const Preset* preset = find_preset_at(url);
  return preset == nullptr ? "" : preset->name;
}

TEST(Presets, AreFoundByHostAndPort) {
  EXPECT_EQ(preset_name_at("https://API.deepseek.com/anthropic"), "deepseek");
  EXPECT_EQ(preset_name_at("https://api.moonshot.cn/v1"), "kimi");
  EXPECT_EQ(preset_name_at("https://open.bigmodel.cn/api/coding/paas/v4"), "glm");
  EXPECT_EQ(preset_name_at("http://127.0.0.1:11434/v1"), "ollama");
  EXPECT_EQ(preset_name_at("http://localhost:11435/v1"), "");
  EXPECT_EQ(preset_name_at("https://api.deepseek.com:8443"), "");
  EXPECT_EQ(preset_name_at("https://api.deepseek.com.example.test"), "");
  EXPECT_EQ(preset_name_at("https://api.deepseek.com@example.test"), "");
}

TEST(PortableSchema, HasNoCombinatorAtItsRootAndForKimiNoUntypedProperty) {
  const Json given = parse_json(R"({"anyOf":[{"properties":{"a":{"enum":[1,2]}}},
                                             {"properties":{"b":{"items":{}}}}]})");
  EXPECT_EQ(portable_schema(find_preset("kimi")->quirks, given),
            parse_json(R"({"type":"object","properties":{"a":{"enum":[1,2],"type":"number"},
                           "b":{"items":{"type":"string"},"type":"array"}}})"));
}

class ChunkedProvider final : public Provider {
 public:
  ChunkedProvider(std::string text, std::size_t size) : text_(std::move(text)), size_(size) {}

  Reply complete(const Request&, const EventSink& emit, const std::stop_token&) override {
    for (std::size_t at = 0; at < text_.size(); at += size_)
      emit(TextEvent{text_.substr(at, size_)});
    return {{Role::assistant, {Text{text_}}}};
  }

 private:
  std::string text_;
  std::size_t size_;
};

RC_GTEST_PROP(Repair, IsTheSameHoweverTheTextIsSplit, ()) {
  const std::string text = *text_of(
      {"<think>", "</think>", "<tool_call>", "</tool_call>", R"({"name":"t","arguments":{}})",
       "<function=t>", "</function>", "```", "`", "\n", " ", "word", "<", "{", "\"", "."});
  const std::vector<ToolSpec> tools = {{"t", "", {}}};
  const auto repaired = [&](std::size_t size, std::string& shown) {
    const EventSink emit = [&](const Event& event) {
      if (const auto* words = std::get_if<TextEvent>(&event)) shown += words->text;
    };
    return RepairingProvider(std::make_unique<ChunkedProvider>(text, size), true)
        .complete({"", {}, tools}, emit, {})
        .message;
  };
  std::string whole;
  std::string chunked;
  const Message message = repaired(text.size() + 1, whole);
  RC_ASSERT(message == repaired(*rc::gen::inRange<std::size_t>(1, 9), chunked));
  RC_ASSERT(whole == chunked);
}

}  // namespace
}  // namespace tenon::test
