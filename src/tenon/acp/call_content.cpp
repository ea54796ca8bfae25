#include "tenon/acp/call_content.hpp"

#include <array>

#include "tenon/acp/protocol.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/base64.hpp"

namespace tenon::acp {
namespace {

Json block_item(Json block) { return {{"type", "content"}, {"content", std::move(block)}}; }

struct Hunk {
  bool is_new_file;
  std::string before = {};
  std::string after = {};
};

/// Empty unless the text is a whole unified diff of one file.
std::vector<Hunk> hunks_of(std::string_view diff) {
  const std::vector<std::string_view> lines = split_lines(diff);
  if (lines.size() < 3 || !lines[0].starts_with("--- ") || !lines[2].starts_with("@@ ")) return {};
  std::vector<Hunk> hunks;
  for (std::size_t i = 2; i < lines.size(); ++i) {
    const char mark = lines[i].front();
    if (!contains("@ +-\\", {&mark, 1})) return {};
    if (mark == '@') hunks.push_back({lines[i].starts_with("@@ -0,0 ")});
    std::string_view text = lines[i].substr(1);
    if (i + 1 < lines.size() && lines[i + 1].starts_with('\\'))
      text = text.substr(0, text.size() - 1);
    if (mark == ' ' || mark == '-') hunks.back().before += text;
    if (mark == ' ' || mark == '+') hunks.back().after += text;
  }
  return hunks;
}

}  // namespace

Json call_heading(const std::string& id, const std::string& tool, ActionKind kind,
                  const std::string& subject) {
  constexpr std::array kKinds = {"other", "read", "edit", "execute"};  // As in ActionKind.
  // Some editors cut the lines of a call's content, but wrap its title.
  const std::string title = as_title(tool + " " + subject, 2000);
  return {{"toolCallId", id},
          {"title", title.empty() ? "A call" : title},
          {"kind", kKinds.at(static_cast<std::size_t>(kind))}};
}

Json markdown_item(std::string_view markdown) { return block_item(text_block(markdown)); }

Json diff_item(const std::string& path, const Json& before, const std::string& after) {
  return {{"type", "diff"}, {"path", path}, {"oldText", before}, {"newText", after}};
}

Json result_items(const ToolResult& result) {
  Json items = Json::array();
  const std::string text(result.without_instructions());
  if (!is_blank(text)) items.push_back(markdown_item(fenced(text)));
  for (const Image& image : result.images) {
    items.push_back(block_item(
        {{"type", "image"}, {"data", to_base64(*image.bytes)}, {"mimeType", image.media_type}}));
  }
  return items;
}

Json question_items(const Question& question, const std::string& path) {
  Json items = Json::array();
  const bool is_edit = question.kind == ActionKind::edit;
  if (is_edit && !path.empty()) {
    for (const Hunk& hunk : hunks_of(question.preview))
      items.push_back(diff_item(path, hunk.is_new_file ? Json() : Json(hunk.before), hunk.after));
  }
  if (items.empty())
    items.push_back(markdown_item(fenced(question.preview, is_edit ? "diff" : "")));
  if (!question.caution.empty()) items.push_back(markdown_item(escaped(question.caution)));
  return items;
}

}  // namespace tenon::acp
