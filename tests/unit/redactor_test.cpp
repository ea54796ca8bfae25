#include "support.hpp"
#include "tenon/core/redact_events.hpp"
#include "tenon/core/text.hpp"

namespace tenon::test {
namespace {

// The first ends as it starts, the second contains the first, and the third has two halves.
constexpr std::array kSecrets = {"abcd1234ab", "abcd1234ab-and-more",
                                 "sk-0123456789abcdefghijklmnopqrstuvwxyz", "73915482",
                                 "with\"quote\\"};

std::shared_ptr<Redactor> redactor_of_secrets() {
  auto redactor = std::make_shared<Redactor>();
  for (const char* secret : kSecrets) redactor->add(secret);
  return redactor;
}

RC_GTEST_PROP(Redactor, StreamedTextIsMaskedAsIfItCameWhole, ()) {
  const std::string whole =
      *text_of({kSecrets[0], kSecrets[1], kSecrets[2], "ab", "sk-0", " ", "é"});
  std::string heard;
  const EventSink emit = redacting(redactor_of_secrets(), [&](const Event& event) {
    if (const auto* text = std::get_if<TextEvent>(&event)) heard += text->text;
  });
  for (std::size_t at = 0; at < whole.size();) {
    const auto size = *rc::gen::inRange<std::size_t>(1, 12);
    emit(TextEvent{whole.substr(at, size)});
    at += size;
  }
  emit(DoneEvent{});
  RC_ASSERT(heard == redactor_of_secrets()->mask(whole));
}

TEST(Redactor, ArgumentsStayValidJsonWhereverTheSecretIs) {
  const std::string mask(Redactor::kMask);
  for (const auto& [given, wanted] : std::vector<std::pair<std::string, Json>>{
           {R"({"n": 73915482})", {{"n", mask}}},
           {R"({"n": [-73915482.5, 1]})", {{"n", {"-" + mask + ".5", 1}}}},
           {R"({"73915482": true})", {{mask, true}}},
           {R"({"s": "with\"quote\\"})", {{"s", mask}}},
           {R"({"s": "\u00373915482"})", {{"s", mask}}}}) {
    EXPECT_EQ(parse_json(redactor_of_secrets()->mask_arguments(given)), wanted) << given;
  }
  EXPECT_EQ(redactor_of_secrets()->mask_arguments(R"({ "a": "\n" })"), R"({ "a": "\n" })");
  EXPECT_EQ(redactor_of_secrets()->mask_arguments("{73915482"), "{" + mask);
}

TEST(Redactor, ARetryDropsTheStartOfASecret) {
  std::string heard;
  const EventSink emit = redacting(redactor_of_secrets(),
                                   [&](const Event& event) { heard += to_text(to_json(event)); });
  emit(TextEvent{"It is 7391548"});
  emit(NoticeEvent{NoticeEvent::Kind::retry, "Again."});
  EXPECT_TRUE(contains(heard, "It is ") && !contains(heard, "739")) << heard;
}

}  // namespace
}  // namespace tenon::test
