#include "tenon/tools/media/notebook.hpp"

#include <fmt/format.h>

#include "tenon/core/json.hpp"
#include "tenon/core/plain_output.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/base64.hpp"

namespace tenon {
namespace {

/// The format allows a string, or a list of its lines.
std::string joined_lines(const Json& value) {
  std::string text;
  for (const Json& line : value) {
    if (line.is_string()) text += line.get_ref<const std::string&>();
  }
  return text;
}

void add_lines(std::string_view text, Document& document) {
  document.text += with_lf(text);
  if (!document.text.ends_with('\n')) document.text += '\n';
}

bool add_figure(const Json& bundle, Document& document) {
  for (const char* type : {"image/png", "image/jpeg", "image/gif", "image/webp"}) {
    std::optional<std::string> bytes = from_base64(joined_lines(member(bundle, type)));
    if (!bytes || bytes->empty()) continue;
    document.figures.push_back({document.text.size(), std::move(*bytes), type});
    document.text += "[an image]\n";
    return true;
  }
  return false;
}

std::string output_text(const Json& output) {
  if (output.contains("ename")) {
    std::string trace;
    for (const Json& line : array_member(output, "traceback")) trace += joined_lines(line) + "\n";
    return trace.empty() ? string_member(output, "ename") + ": " + string_member(output, "evalue")
                         : trace;
  }
  if (output.contains("text")) return joined_lines(member(output, "text"));
  const Json& bundle = member(output, "data");
  for (const char* type : {"text/markdown", "text/plain", "text/latex"}) {
    if (bundle.contains(type)) return joined_lines(member(bundle, type));
  }
  return bundle.is_object() && !bundle.empty()
             ? fmt::format("[{}, which is not shown]", bundle.begin().key())
             : "";
}

void add_outputs(const Json& outputs, Document& document) {
  constexpr std::size_t kMaxOutputBytes = 4000;
  std::string pending;  // A progress bar is spread over many outputs.
  const auto flush = [&] {
    const std::string text = PlainOutput::of(std::exchange(pending, {}));
    if (!text.empty())
      add_lines(keep_ends(text, kMaxOutputBytes, "\n[The middle of this output is left out.]\n"),
                document);
  };
  for (const Json& output : outputs) {
    const bool is_stream = output.contains("text");
    if (!is_stream) flush();
    if (!add_figure(member(output, "data"), document)) pending += output_text(output);
    if (!is_stream) flush();
  }
  flush();
}

}  // namespace

bool is_notebook_name(std::string_view name) { return ascii_lower(name).ends_with(".ipynb"); }

std::optional<Document> read_notebook(std::string_view text) {
  const Json notebook = json_or_null(text);
  if (!member(notebook, "cells").is_array()) return std::nullopt;
  Document document{.notice =
                        "\n[This is a notebook, shown by cells. edit_file changes a cell's source. "
                        "`raw` gives the JSON.]"};
  std::size_t number = 0;
  for (const Json& cell : array_member(notebook, "cells")) {
    document.text += fmt::format("--- Cell {} ({}) ---\n", ++number,
                                 abbreviate(string_member(cell, "cell_type"), 20));
    add_lines(joined_lines(member(cell, "source")), document);
    for (const Json& bundle : member(cell, "attachments")) add_figure(bundle, document);
    if (array_member(cell, "outputs").empty()) continue;
    document.text += "--- Output ---\n";
    add_outputs(array_member(cell, "outputs"), document);
  }
  if (number == 0) document.text = "[It has no cells.]";
  return document;
}

}  // namespace tenon
