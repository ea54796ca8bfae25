#include "tenon/core/render.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/error.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

/// Cuts after the last whole line that fits, or inside the first line if none fits.
void cut_at_line(ToolResult& result, std::size_t max_bytes) {
  if (result.content.size() <= max_bytes) return;
  const std::string_view head = head_bytes(result.content, max_bytes);
  const std::size_t last_line_end = head.rfind('\n');
  result.content.resize(last_line_end == std::string_view::npos ? head.size() : last_line_end + 1);
  result.facts.cut = true;
}

/// Keeps both ends, because tools put their conclusion and their notices last.
void cut_middle(ToolResult& result, std::size_t max_bytes) {
  if (result.content.size() <= max_bytes) return;
  const std::string mark = fmt::format(
      "\n[Cut here: the whole result has {} bytes. Ask for a smaller part to see the rest.]\n",
      result.content.size());
  result.content = keep_ends(result.content, max_bytes, mark);
  result.facts.cut = true;
}

void mask_result(ToolResult& result, const Redactor& redactor) {
  result.content = redactor.mask(make_valid_utf8(result.content));
  result.facts.user_words = redactor.mask(make_valid_utf8(result.facts.user_words));
  for (std::string& rule : result.facts.allowing_rules) rule = redactor.mask(std::move(rule));
  for (ResultPart& part : result.parts) {
    if (part.kind == ResultPart::Kind::image) continue;
    part.data = make_valid_utf8(part.data);
    part.data = part.kind == ResultPart::Kind::json ? redactor.mask_arguments(part.data)
                                                    : redactor.mask(std::move(part.data));
  }
}

}  // namespace

std::size_t result_limit(std::int64_t window_tokens) {
  constexpr std::size_t kBytesPerToken = 3;  // About right for both code and Chinese.
  return std::min(kMaxResultBytes, static_cast<std::size_t>(window_tokens) / 4 * kBytesPerToken);
}

ToolResult render_for_model(ToolResult result, const CutNotice& cut_notice, std::size_t max_bytes,
                            const Redactor& redactor) {
  if (cut_notice && result.outcome == Outcome::executed) {
    cut_at_line(result, max_bytes - std::min(kNoticeRoom, max_bytes));
    if (result.facts.cut)
      result.parts.push_back({ResultPart::Kind::notice, cut_notice(result.content)});
  }
  const std::size_t own_size = result.content.size();
  std::string instructions;
  for (const ResultPart& part : result.parts) {
    (part.kind == ResultPart::Kind::instructions ? instructions : result.content) +=
        part.kind == ResultPart::Kind::image
            ? fmt::format("[image {}, which is not text.]", part.media_type)
            : part.data;
  }
  const bool has_additions = result.content.size() != own_size;
  mask_result(result, redactor);
  cut_middle(result, max_bytes);
  if (has_additions || result.facts.cut || result.facts.replaced)
    result.facts.shows_short_code = false;
  instructions = redactor.mask(make_valid_utf8(instructions));
  result.content += instructions;
  result.facts.instruction_bytes = instructions.size();
  return result;
}

void require_script_size(std::string_view content) {
  if (content.size() > kMaxScriptResultBytes)
    throw ToolError(fmt::format(
        "The result is larger than {}, the most that one tool can pass to another. Ask for a part.",
        human_size(kMaxScriptResultBytes)));
}

ToolResult render_for_script(ToolResult result, const Redactor& redactor) {
  mask_result(result, redactor);
  return result;
}

}  // namespace tenon
