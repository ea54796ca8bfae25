#include "support.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/text_edit.hpp"

namespace tenon::test {
namespace {

rc::Gen<std::string> messy_text() {
  return text_of({"a", "bc", " ", "\n", "\r\n", "，", "“", "\"", "汉"});
}

RC_GTEST_PROP(Edit, GivesTheNewTextAndTouchesNothingRoundIt, ()) {
  const std::string before = *messy_text() + "<";
  const std::string target = "[" + *messy_text() + "]";
  const std::string after = ">" + *messy_text();
  const std::string old_text = with_lf(target);
  const std::string new_text = with_lf(*messy_text());
  const std::string text =
      apply_edit({"f", {}, before + target + after}, {old_text, new_text}).text;
  RC_ASSERT(text.starts_with(before) && text.ends_with(after));
  RC_ASSERT(with_lf(text) == with_lf(before) + new_text + with_lf(after));
}

RC_GTEST_PROP(Edit, ALooseMatchKeepsEveryByteThatIsNotChanged, ()) {
  using Spellings = std::pair<std::string, std::string>;  // The file's, and the model's.
  const auto part = [] {
    Spellings joined;
    for (const auto& [file, model] : *rc::gen::container<std::vector<Spellings>>(rc::gen::element(
             Spellings{"a", "a"}, Spellings{"，", ","}, Spellings{"(", "（"}, Spellings{"”", "\""},
             Spellings{" \t\r\n", "\n"}, Spellings{"\n", "  \n"}, Spellings{"  \n", " \n"}))) {
      joined = {joined.first + file, joined.second + model};
    }
    return joined;
  };
  const Spellings head = part();
  const Spellings tail = part();
  const auto whole = [](const std::string& start, const char* word, const std::string& end) {
    return "<" + start + word + end + ">";
  };
  const TextFile file{"f", {}, whole(head.first, "-old-", tail.first)};
  const std::string old_text = whole(head.second, "-old-", tail.second);
  const std::string new_text = whole(head.second, "-new-", tail.second);
  RC_ASSERT(apply_edit(file, {old_text, new_text}).text == whole(head.first, "-new-", tail.first));
}

RC_GTEST_PROP(Edit, ReplacingAllIsAPlainReplacement, ()) {
  const std::string text = "aa" + *text_of({"a", "b"});
  std::string expected = text;
  for (auto at = expected.find("aa"); at != std::string::npos; at = expected.find("aa", at + 1)) {
    expected.replace(at, 2, "x");
  }
  RC_ASSERT(apply_edit({"f", {}, text}, {"aa", "x", true}).text == expected);
}

RC_GTEST_PROP(Edit, NewContentDiffersOnlyInItsLineEnds, ()) {
  const std::string content = with_lf(*messy_text());
  RC_ASSERT(with_lf(with_line_ends_of(*messy_text(), content, false)) == content);
}

}  // namespace
}  // namespace tenon::test
