#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/model_help/model_help.hpp"
#include "tenon/tools/support/lost_lines.hpp"
#include "tenon/tools/support/source_file.hpp"

namespace tenon {
namespace {

std::size_t filled_lines(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(split_lines(text), std::not_fn(is_blank)));
}

std::ptrdiff_t fences_in(std::string_view text) {
  return std::ranges::count_if(split_lines(text),
                               [](std::string_view line) { return line.starts_with("```"); });
}

/// What `content` would delete without the model meaning to, or "".
std::string likely_loss(const std::string& name, std::string_view text, std::string_view content) {
  if (is_source_file(name)) {
    const std::vector<std::string> dropped = dropped_functions(text, content);
    if (!dropped.empty()) return first_few(dropped, 5);
    if (is_short_code(text)) return "";
  }
  const std::size_t lines = filled_lines(text);
  const std::size_t lost = lost_lines(text, content).count;
  if (lost > 1 && lost == lines) return "all " + count_of(lost, "line");
  // A bare fence ends a model's code block, even if it was meant as a part of the file.
  const bool is_cut = fences_in(content) < fences_in(text) || 2 * filled_lines(content) < lines;
  return lost > 1 && is_cut ? count_of(lost, "line") : "";
}

[[noreturn]] void refuse_loss(const std::string& name, const std::string& loss) {
  throw tool_error(
      "This would delete {} of {}, so nothing was changed. To add to the file, set \"append\": "
      "true. To change a part, use edit_file. Only if the user wants the old text gone, set "
      "\"append\": false.",
      loss, name);
}

}  // namespace

std::optional<PartialWrite> interpret_write(const std::string& name, std::string_view text,
                                            std::string_view content, bool may_delete) {
  if (!is_blank(text) && trim(text) == trim(content))
    throw tool_error("{} already has this text, so nothing was changed.", name);
  std::optional<PartialWrite> part =
      is_source_file(name) ? as_partial_write(text, content) : std::nullopt;
  if (part && part->text != text) return part;
  if (may_delete) return std::nullopt;
  if (part)
    throw tool_error(
        "{} already has this code, so nothing was changed. Write it with your change. To delete "
        "lines, use edit_file.",
        name);
  if (const std::string loss = likely_loss(name, text, content); !loss.empty())
    refuse_loss(name, loss);
  return std::nullopt;
}

std::string PartialWrite::summary(const std::string& name) const {
  std::vector<std::string> sentences;
  if (!replaced.empty())
    sentences.push_back(fmt::format("Replaced {} in {}.", join(replaced, ", "), name));
  if (!added.empty()) sentences.push_back(fmt::format("Added {} to {}.", join(added, ", "), name));
  return sentences.empty() ? fmt::format("Changed the imports of {}.", name) : join(sentences, " ");
}

}  // namespace tenon
