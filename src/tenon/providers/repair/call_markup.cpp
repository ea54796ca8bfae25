#include "tenon/providers/repair/call_markup.hpp"

#include "tenon/core/json.hpp"
#include "tenon/core/json_scan.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

class MarkupCursor {
 public:
  explicit MarkupCursor(std::string_view text) : text_(text) {}

  std::size_t offset() const { return offset_; }
  std::string_view rest() const { return text_.substr(offset_); }
  void advance(std::size_t size) { offset_ += size; }

  /// Skips white space and `token`. Does not move if `token` is not next.
  bool take(std::string_view token) {
    const std::size_t at = std::min(text_.size(), text_.find_first_not_of(" \t\r\n", offset_));
    if (!text_.substr(at).starts_with(token)) return false;
    offset_ = at + token.size();
    return true;
  }

  /// Returns the text before `end`, and moves past `end`.
  std::optional<std::string_view> take_until(std::string_view end,
                                             std::size_t within = std::string_view::npos) {
    const std::string_view ahead = rest().substr(0, within);
    const std::size_t size = ahead.find(end);
    if (size == std::string_view::npos) return std::nullopt;
    offset_ += size + end.size();
    return ahead.substr(0, size);
  }

  std::optional<std::string> take_name(std::string_view end) {
    const auto name = take_until(end, 200);
    return name ? std::optional(std::string(trim(*name))) : std::nullopt;
  }

 private:
  std::string_view text_;
  std::size_t offset_ = 0;
};

std::optional<std::string> first_name_in(std::string_view json) {
  MarkupCursor cursor(json.substr(std::min(json.size(), json.find("\"name\""))));
  const bool named = cursor.take("\"name\"") && cursor.take(":") && cursor.take("\"");
  return named ? cursor.take_name("\"") : std::nullopt;
}

std::optional<ToolCall> call_of(const Json& json, bool needs_arguments) {
  const Json& given = member(json, json.contains("parameters") ? "parameters" : "arguments");
  if (!member(json, "name").is_string() || (needs_arguments && given.is_null()))
    return std::nullopt;
  if (json.contains("description")) return std::nullopt;  // This is a tool's declaration.
  if (given.is_null() && json.size() > 1) return ToolCall{"", json["name"], to_text(json)};
  return ToolCall{"", json["name"], given.is_null() ? "{}" : to_text(given)};
}

MarkedCall unfinished(const std::string& name, std::string_view text) {
  return {ToolCall{"", name, std::string(text)}, text.size()};
}

/// The cursor is after `<tool_call>`.
std::optional<MarkedCall> read_tagged_json(std::string_view text, MarkupCursor cursor) {
  if (!MarkupCursor(cursor).take("{")) return std::nullopt;
  // Stop at the next tag, or each of many broken calls would be scanned to the end of the text.
  const std::size_t json_size = scan_brackets(cursor.rest(), "{}", "<").size;
  const std::string_view json = cursor.rest().substr(0, json_size);
  const auto parsed = json_size == std::string_view::npos ? std::nullopt : try_parse_json(json);
  if (!parsed) {
    const auto closed = cursor.take_until("</tool_call>");
    const std::string_view broken = closed.value_or(json);
    const std::size_t size = closed ? cursor.offset() : text.size();
    return MarkedCall{ToolCall{"", first_name_in(broken).value_or(""), std::string(trim(broken))},
                      size};
  }
  cursor.advance(json.size());
  cursor.take("</tool_call>");
  return MarkedCall{call_of(*parsed, false).value_or(ToolCall()), cursor.offset()};
}

/// The cursor is after `<function=`. Values stay strings, and are converted later by the schema.
std::optional<MarkedCall> read_qwen_xml(std::string_view text, MarkupCursor cursor) {
  const auto name = cursor.take_name(">");
  if (!name) return std::nullopt;
  if (!is_blank(cursor.rest().substr(0, 100)) && !MarkupCursor(cursor).take("<")) {
    return std::nullopt;  // The tag is only mentioned.
  }
  Json arguments = Json::object();
  while (cursor.take("<parameter=")) {
    const auto key = cursor.take_name(">");
    auto value = cursor.take_until("</parameter>");
    // If a value contains another opening tag, its own closing tag is missing.
    if (!key || !value || contains(*value, "<parameter=") || contains(*value, "<function="))
      return unfinished(*name, text);
    if (value->starts_with('\n')) value->remove_prefix(1);
    if (value->ends_with('\n')) value->remove_suffix(1);
    arguments[*key] = *value;
  }
  if (!cursor.take("</function>")) return unfinished(*name, text);
  cursor.take("</tool_call>");
  return MarkedCall{ToolCall{"", *name, to_text(arguments)}, cursor.offset()};
}

/// Returns the "｜DSML｜" mark that starts `text`, or "". Gateways may double or replace its bars.
std::string dsml_mark(std::string_view text) {
  for (const std::string bar : {"｜｜", "｜", "||", "|", "‖"}) {
    std::string mark = bar;
    mark.append("DSML").append(bar);
    if (text.starts_with(mark))
      return text.substr(mark.size()).starts_with(' ') ? mark + " " : mark;
  }
  return "";
}

/// The cursor is after `<｜DSML｜invoke name="`.
std::optional<MarkedCall> read_dsml_invoke(std::string_view text, MarkupCursor cursor,
                                           const std::string& mark) {
  const auto name = cursor.take_name("\"");
  if (!name || !cursor.take(">")) return std::nullopt;
  Json arguments = Json::object();
  while (cursor.take("<" + mark + "parameter name=\"")) {
    const auto key = cursor.take_name("\"");
    const auto attributes = cursor.take_name(">");
    const auto value = cursor.take_until("</" + mark + "parameter>");
    if (!key || !attributes || !value || contains(*value, "<" + mark))
      return unfinished(*name, text);
    const bool is_json = contains(*attributes, "string=\"false\"");
    arguments[*key] = is_json ? try_parse_json(*value).value_or(Json(*value)) : Json(*value);
  }
  if (!cursor.take("</" + mark + "invoke>")) return unfinished(*name, text);
  return MarkedCall{ToolCall{"", *name, to_text(arguments)}, cursor.offset()};
}

std::optional<MarkedCall> read_dsml(std::string_view text) {
  MarkupCursor cursor(text);
  if (!cursor.take("</")) cursor.take("<");
  const std::string mark = dsml_mark(cursor.rest());
  if (mark.empty()) return std::nullopt;
  cursor.advance(mark.size());
  if (cursor.take("invoke name=\"")) return read_dsml_invoke(text, cursor, mark);
  const auto tag = cursor.take_name(">");
  if (!tag || !tag->ends_with("calls")) return std::nullopt;
  return MarkedCall{std::nullopt, cursor.offset()};
}

}  // namespace

std::optional<ToolCall> call_in_json(std::string_view text) {
  if (!text.starts_with('{')) return std::nullopt;
  if (const auto json = try_parse_json(text)) return call_of(*json, true);
  const auto name = first_name_in(text);
  if (!name || scan_brackets(text, "{}").size < text.size() || !contains(text, "\"arguments\"")) {
    return std::nullopt;
  }
  return ToolCall{"", *name, std::string(text)};
}

std::optional<MarkedCall> read_call_markup(std::string_view text) {
  MarkupCursor cursor(text);
  const bool is_wrapped = cursor.take("<tool_call>");
  if (cursor.take("<function=")) return read_qwen_xml(text, cursor);
  return is_wrapped ? read_tagged_json(text, cursor) : read_dsml(text);
}

}  // namespace tenon
