#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/json.hpp"
#include "tenon/core/json_scan.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/media/notebook.hpp"
#include "tenon/tools/support/text_match.hpp"

namespace tenon {
namespace {

constexpr std::string_view kJsonSpace = " \t\r\n";

/// The size of the value that valid JSON text starts with. The JSON library gives no positions.
std::size_t json_value_size(std::string_view text) {
  if (text.starts_with('[') || text.starts_with('{')) return scan_brackets(text, "[]{}").size;
  if (!text.starts_with('"')) return text.find_first_of(",]} \t\r\n");
  std::size_t at = 1;
  while (text.at(at) != '"') at += text[at] == '\\' ? 2U : 1U;
  return at + 1;
}

/// The items of an array, or the keys and the values of an object in turn.
std::vector<std::string_view> json_children(std::string_view container) {
  std::vector<std::string_view> children;
  if (!container.starts_with('[') && !container.starts_with('{')) return children;
  for (container.remove_prefix(1);;) {
    container.remove_prefix(container.find_first_not_of(",: \t\r\n"));
    if (container.starts_with(']') || container.starts_with('}')) return children;
    children.push_back(container.substr(0, json_value_size(container)));
    container.remove_prefix(children.back().size());
  }
}

std::string_view json_field(std::string_view object, std::string_view quoted_key) {
  const std::vector<std::string_view> children = json_children(object);
  for (std::size_t i = 0; i + 1 < children.size(); i += 2) {
    if (children[i] == quoted_key) return children[i + 1];
  }
  return {};
}

struct CellSource {
  std::size_t number;
  std::string_view json;  ///< In the file's text.
  std::string text = {};
};

std::vector<CellSource> cell_sources(std::string_view notebook) {
  std::vector<CellSource> cells;
  notebook.remove_prefix(notebook.find('{'));
  for (const std::string_view cell : json_children(json_field(notebook, "\"cells\""))) {
    CellSource source{cells.size() + 1, json_field(cell, "\"source\"")};
    for (const Json& line : json_or_null(source.json)) {
      if (line.is_string()) source.text += line.get_ref<const std::string&>();
    }
    cells.push_back(std::move(source));
  }
  return cells;
}

/// In the style of the JSON that it replaces, so that a diff shows only the lines that changed.
std::string source_json(std::string_view source, std::string_view old, bool escapes_unicode) {
  const auto quoted = [&](std::string_view text) {
    return Json(text).dump(-1, ' ', escapes_unicode, Json::error_handler_t::replace);
  };
  if (!old.starts_with('[')) return quoted(source);
  if (source.empty()) return "[]";
  const std::string_view inner = old.substr(1, old.size() - 2);
  const std::string gap(inner.substr(0, inner.find_first_not_of(kJsonSpace)));
  std::vector<std::string> lines;
  for (const std::string_view line : split_lines(source)) lines.push_back(quoted(line));
  return fmt::format("[{}{}{}]", gap,
                     join(lines, "," + (gap.empty() && contains(old, "\", \"") ? " " : gap)),
                     inner.substr(inner.find_last_not_of(kJsonSpace) + 1));
}

TextFile as_text_file(const TextFile& notebook, const CellSource& cell) {
  return {fmt::format("cell {} of {}", cell.number, notebook.name), {}, cell.text};
}

std::vector<CellSource> cells_with(std::vector<CellSource> cells, const Edit& edit,
                                   Likeness likeness) {
  const std::string wanted = with_lf(edit.old_text);
  std::erase_if(cells, [&](const CellSource& cell) {
    return find_occurrences(cell.text, wanted, likeness, false).empty();
  });
  return cells;
}

[[noreturn]] void throw_in_no_cell(const TextFile& file, const std::vector<CellSource>& cells,
                                   const Edit& edit) {
  std::string all;
  for (const CellSource& cell : cells) all += cell.text + "\n";
  const std::string closest = closest_lines(all, edit.old_text);
  throw tool_error(
      "old_text is in no cell of {}. Copy it exactly from the source of one cell, or set `raw` to "
      "edit the JSON.{}",
      file.name, closest.empty() ? "" : " The closest is:" + closest.substr(closest.find('\n')));
}

}  // namespace

std::optional<NotebookEdit> edit_notebook(const TextFile& file, const Edit& edit) {
  if (edit.old_text.empty() || !member(json_or_null(file.text), "cells").is_array())
    return std::nullopt;
  const std::vector<CellSource> all = cell_sources(file.text);
  // A model can't see that a cell's last line has no line end.
  Edit plain = edit;
  std::vector<CellSource> cells = cells_with(all, plain, Likeness::exact);
  const bool is_like_json = contains(edit.old_text, "\":") || contains(edit.old_text, "\\");
  if (cells.empty() && is_like_json && contains(file.text, edit.old_text)) return std::nullopt;
  if (cells.empty()) cells = cells_with(all, plain, Likeness::loose);
  if (cells.empty() && plain.old_text.ends_with('\n')) {
    plain.old_text.remove_suffix(1);
    cells = cells_with(all, plain, Likeness::loose);
  }
  if (cells.empty()) throw_in_no_cell(file, all, edit);
  if (cells.size() > 1 && !edit.replace_all)
    throw tool_error(
        "old_text is in cells {} and {} of {}. Include the lines around it, or set replace_all.",
        cells[0].number, cells[1].number, file.name);
  const bool escapes_unicode =
      is_ascii(file.text) && contains(replace_all(file.text, "\\u00", ""), "\\u");
  NotebookEdit result;
  const char* copied = file.text.data();
  for (const CellSource& cell : cells) {
    const EditedText edited = apply_edit(as_text_file(file, cell), edit);
    result.edited.text.append(copied, cell.json.data())
        .append(source_json(edited.text, cell.json, escapes_unicode));
    copied = cell.json.data() + cell.json.size();
    result.edited.replacements += edited.replacements;
    result.edited.loose = result.edited.loose || edited.loose;
    result.old_sources += cell.text + "\n";
    result.new_sources += edited.text + "\n";
  }
  result.edited.text.append(copied, file.text.data() + file.text.size());
  return result;
}

}  // namespace tenon
