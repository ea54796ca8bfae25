#include <algorithm>

#include "support.hpp"
#include "tenon/core/text.hpp"
#include "tenon/providers/guided/call_text.hpp"
#include "tenon/providers/guided/rewrite.hpp"
#include "tenon/tools/model_help/model_help.hpp"

namespace tenon::fuzz {
namespace {

void check_block(const std::string& content) {
  ToolSpec tool{"save", "", Json::object()};
  tool.guided.block_argument = "content";
  const std::span<const ToolSpec> tools(&tool, 1);
  read_call_text(content, tools);
  read_call_head(content, tools);
  const ToolCall call{"", "save", to_text({{"path", "a"}, {"content", content + "\n"}})};
  const auto read = read_call_text(call_text(call, tools, CallFormat::blocks), tools);
  require(read && read->arguments == call.arguments, "any text comes through a block whole");
}

}  // namespace

/// A source file, and then what a model writes for it.
void guided_write(std::string_view input) {
  const std::string text = make_valid_utf8(std::string(take_section(input)));
  const std::string content = make_valid_utf8(std::string(input));
  check_block(content);
  dropped_functions(text, content);
  const std::optional<PartialWrite> write = as_partial_write(text, content);
  if (!write) return;
  const auto is_written = [&](std::string_view line) { return contains(write->text, trim(line)); };
  const auto is_old = [&](std::string_view line) { return contains(text, trim(line)); };
  for (const std::string_view line : split(content, '\n'))
    require(is_written(line) || is_old(line), "no new line is left out");
  require(!write->replaced.empty() || std::ranges::all_of(split(text, '\n'), is_written),
          "a line is lost only with a function that is replaced");
}

}  // namespace tenon::fuzz
