#include "tenon/providers/repair/text_calls.hpp"

#include <algorithm>
#include <array>

#include "tenon/core/text.hpp"
#include "tenon/providers/repair/call_markup.hpp"

namespace tenon {
namespace {

bool is_known_tool(std::span<const ToolSpec> tools, const std::string& name) {
  return std::ranges::count(tools, name, &ToolSpec::name) > 0;
}

/// If the text is one fenced block, returns its content. Otherwise returns the text.
std::string_view unfenced(std::string_view text) {
  text = trim(text);
  if (!text.starts_with("```")) return text;
  text.remove_prefix(std::min(text.size(), text.find_first_of("{\n")));
  if (text.ends_with("```")) text.remove_suffix(3);
  return trim(text);
}

/// Models nest fences of the same length, so a fence that names a language opens a new block.
std::size_t fenced_size(std::string_view rest, std::string_view mark) {
  std::size_t size = 0;
  for (int depth = 0; size < rest.size();) {
    const std::string_view line = rest.substr(size, rest.find('\n', size) - size);
    const bool is_fence = trim(line).starts_with(mark);
    const bool is_bare = trim(line).find_first_not_of(mark.front()) == std::string_view::npos;
    if (is_fence) depth += is_bare && size > 0 ? -1 : 1;
    size += line.size() + 1;
    if (depth == 0) break;
  }
  return std::min(size, rest.size());
}

}  // namespace

std::size_t code_size(std::string_view text, std::size_t at) {
  constexpr std::size_t kLongestSpan = 2000;
  const std::string_view rest = text.substr(at);
  if (!rest.starts_with('`') && !rest.starts_with("~~~")) return 0;
  const std::string_view mark = rest.substr(0, rest.find_first_not_of(rest.front()));
  const std::string_view near = rest.substr(0, kLongestSpan);
  const std::string_view line = near.substr(0, near.find('\n'));
  if (const std::size_t end = line.find(mark, mark.size()); end != std::string_view::npos)
    return end + mark.size();
  const std::size_t before = text.substr(0, at).find_last_not_of(" \t");
  const bool starts_line = before == std::string_view::npos || text[before] == '\n';
  const bool has_only_a_language =
      line.size() > mark.size() && !contains(trim(line), " ") && is_ascii(line);
  return mark.size() >= 3 && (starts_line || has_only_a_language) ? fenced_size(rest, mark)
                                                                  : mark.size();
}

TextCalls find_text_calls(std::string_view text, std::span<const ToolSpec> tools,
                          bool accepts_bare_json) {
  if (const auto call = call_in_json(unfenced(text)); call && is_known_tool(tools, call->name)) {
    return accepts_bare_json ? TextCalls{"", {*call}} : TextCalls{std::string(text)};
  }
  TextCalls found;
  for (std::size_t at = 0; at < text.size();) {
    std::size_t size = code_size(text, at);
    std::optional<MarkedCall> marked;
    if (size == 0 && text[at] == '<') marked = read_call_markup(text.substr(at));
    size = marked ? marked->size : std::max<std::size_t>(size, 1);
    if (marked && marked->call && is_known_tool(tools, marked->call->name)) {
      found.calls.push_back(std::move(*marked->call));
    } else if (!marked || marked->call) {  // A tag that only wraps calls is dropped.
      found.text += text.substr(at, size);
    }
    at += size;
  }
  if (found.calls.empty()) return {std::string(text)};
  found.text.erase(found.text.find_last_not_of(" \t\r\n") + 1);
  return found;
}

std::size_t size_before_calls(std::string_view text, std::size_t from, bool accepts_bare_json) {
  if (from == 0 && accepts_bare_json) {
    const std::string_view start = trim(text);
    const std::string_view inside = unfenced(start);
    if (std::string_view("```").starts_with(start) || inside.empty() || inside.starts_with('{')) {
      return 0;
    }
  }
  constexpr std::array<std::string_view, 5> kOpenings = {"<tool_call>", "<function=", "<｜", "<|",
                                                         "<‖"};
  for (auto at = text.find('<', from); at != std::string_view::npos; at = text.find('<', at + 1)) {
    const std::string_view rest = text.substr(at);
    const auto may_open = [&](auto tag) { return rest.starts_with(tag) || tag.starts_with(rest); };
    if (std::ranges::any_of(kOpenings, may_open)) return at;
  }
  return text.size();
}

}  // namespace tenon
