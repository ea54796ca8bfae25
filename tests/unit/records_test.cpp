#include "tenon/store/records.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include "support.hpp"
#include "tenon/core/summary.hpp"
#include "tenon/core/tokens.hpp"

namespace tenon::test {
namespace {

RC_GTEST_PROP(Records, AnyTextComesBackEvenIfItLooksLikeARecord, ()) {
  const std::string text = *text_of({R"({"version":)", R"(,"sum":")", "\n", "\\", "汉", "}"});
  const Entry entry{
      {Role::assistant, {Reasoning{text, "thinking", "s"}, Text{text}, ToolCall{"a", "t", text}}},
      Entry::Kind::reply};
  std::vector<Entry> found;
  const std::string line = record_line("entry", entry_fields(entry), {});
  RC_ASSERT(for_each_record(line + line, [&](const Json& record) {
              found.push_back(read_entry(record));
            }) == 0U);
  const bool same = found.size() == 2 && found[1].message == entry.message;
  RC_ASSERT(same);
}

TEST(Records, ALaterVersionIsRefusedRatherThanMisread) {
  const std::string body = R"({"version":3,"type":"entry")";
  const std::string line =
      fmt::format(R"({},"sum":"{:016x}"}})", body, XXH3_64bits(body.data(), body.size()));
  EXPECT_THROW(for_each_record(line, [](const Json&) {}), Error);
}

RC_GTEST_PROP(Summary, ItsRequestFitsWhateverTheHistory, ()) {
  std::vector<Entry> older(*rc::gen::inRange<std::size_t>(1, 300));
  for (Entry& entry : older) {
    entry.kind = *rc::gen::element(Entry::Kind::prompt, Entry::Kind::summary, Entry::Kind::reply);
    entry.message.blocks = {Text{*text_of({"汉字汉字汉字汉字", "some words ", "1234567890"})}};
  }
  const std::int64_t limit = *rc::gen::inRange(600, 5000);
  RC_ASSERT(estimate_tokens(summary_request(older, limit, 100)) <= limit);
}

}  // namespace
}  // namespace tenon::test
