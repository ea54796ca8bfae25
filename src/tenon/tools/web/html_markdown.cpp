#include "tenon/tools/web/html_markdown.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "tenon/core/text.hpp"
#include "tenon/os/url.hpp"
#include "tenon/tools/web/html_document.hpp"

namespace tenon {
namespace {

constexpr std::string_view kBlockTags =
    "address article aside body center dd details div dl dt fieldset figcaption figure footer form "
    "header "
    "main p section summary caption tr td th li";

/// `is_in_content` is for a node inside `main` or `article`, where these tags belong to the text.
bool is_page_furniture(HtmlNode node, bool is_in_content) {
  const std::string style = replace_all(ascii_lower(node.attribute("style")), " ", "");
  const std::string role = " " + std::string(node.attribute("role")) + " ";
  const bool is_closed_tab = role == " tabpanel " || node.attribute("hidden") == "until-found";
  const bool is_hidden = node.has("hidden") || node.attribute("aria-hidden") == "true" ||
                         contains(style, "display:none") || contains(style, "visibility:hidden");
  return node.is_one_of(
             "head script style noscript template nav svg iframe canvas select textarea") ||
         (!is_in_content && node.is_one_of("aside footer")) ||
         (is_hidden && !is_closed_tab && !node.is_one_of("html body")) ||
         contains(" navigation banner contentinfo search menu menubar ", role);
}

std::string raw_text_of(HtmlNode top) {
  std::string text;
  top.walk([&](HtmlNode node) {
    text += node.text();
    if (node.is_one_of("br") || (node.is_one_of("div p") && !text.empty() && !text.ends_with('\n')))
      text += '\n';
    return !is_page_furniture(node, true) && !node.is_one_of("button");
  });
  return text;
}

void add_words(std::string_view text, std::string& out) {
  for (const char c : text) {
    if (c != ' ' && c != '\t' && c != '\n' && c != '\r' && c != '\f')
      out += c;
    else if (!out.ends_with(' ') && !out.ends_with('\n'))
      out += ' ';
  }
}

std::string on_one_line(std::string_view text) {
  std::string line;
  add_words(text, line);
  return std::string(trim(line));
}

void end_with_newlines(std::string& out, std::size_t count) {
  out.erase(out.find_last_not_of(" \n") + 1);
  out.append(count, '\n');
}

void add_block(std::string_view text, std::string& out) {
  if (is_blank(text)) return;
  end_with_newlines(out, 2);
  out += text;
  end_with_newlines(out, 2);
}

std::string with_prefixes(std::string_view text, std::string_view first, std::string_view others) {
  std::string prefixed;
  for (const std::string_view line : split_lines(trim(text)))
    prefixed.append(prefixed.empty() ? first : others).append(line);
  return prefixed;
}

std::string code_block(HtmlNode pre) {
  constexpr std::string_view kMark = "language-";
  std::string classes(pre.attribute("class"));
  for (const void* child : pre.children())
    classes.append(" ").append(HtmlNode(child).attribute("class"));
  const std::size_t at = classes.find(kMark);
  const std::string language = at == std::string::npos ? "" : classes.substr(at + kMark.size());
  std::string code = raw_text_of(pre);
  end_with_newlines(code, 1);
  if (is_blank(code)) return "";
  return fmt::format("{0}{1}\n{2}{0}", fence_for(code, 3),
                     language.substr(0, language.find_first_of(" \n`")), code);
}

class MarkdownWriter {
 public:
  explicit MarkdownWriter(std::string base) : base_(std::move(base)) {}

  std::string content_of(HtmlNode node) {
    std::string out;
    add_children(node, out);
    return out;
  }

 private:
  static constexpr int kMaxDepth = 200;  ///< What is deeper becomes plain text.

  void add_children(HtmlNode node, std::string& out) {
    if (depth_ == kMaxDepth) return add_words(raw_text_of(node), out);
    const bool was_in_content =
        std::exchange(is_in_content_, is_in_content_ || node.is_one_of("main article") ||
                                          node.attribute("role") == "main");
    ++depth_;
    for (const void* child : node.children()) add(HtmlNode(child), out);
    --depth_;
    is_in_content_ = was_in_content;
  }

  void add(HtmlNode node, std::string& out) {
    if (node.tag().empty()) add_words(node.text(), out);
    if (!node.text().empty() || is_page_furniture(node, is_in_content_)) return;
    if (node.is_one_of("h1 h2 h3 h4 h5 h6")) return add_heading(node, out);
    if (node.is_one_of("pre")) return add_block(code_block(node), out);
    if (node.is_one_of("ul ol menu")) return add_block(list_of(node), out);
    if (node.is_one_of("table") && is_data_table(node)) return add_block(table_of(node), out);
    if (node.is_one_of("blockquote"))
      return add_block(with_prefixes(content_of(node), "> ", "> "), out);
    if (node.is_one_of("hr")) return add_block("---", out);
    if (node.is_one_of(kBlockTags)) return add_block(trim(content_of(node)), out);
    add_inline(node, out);
  }

  void add_heading(HtmlNode node, std::string& out) {
    const bool was_in_heading = std::exchange(is_in_heading_, true);
    const std::string words = on_one_line(content_of(node));
    is_in_heading_ = was_in_heading;
    if (!words.empty())
      add_block(std::string(static_cast<std::size_t>(node.tag()[1] - '0'), '#') + " " + words, out);
  }

  void add_inline(HtmlNode node, std::string& out) {
    if (node.is_one_of("br")) return end_with_newlines(out, out.ends_with('\n') ? 2 : 1);
    if (node.is_one_of("img")) return add_image(node, out);
    if (node.is_one_of("a")) return add_link(node, out);
    if (node.is_one_of("b strong")) return add_between("**", content_of(node), "**", out);
    if (node.is_one_of("i em")) return add_between("*", content_of(node), "*", out);
    if (node.is_one_of("s del strike")) return add_between("~~", content_of(node), "~~", out);
    if (node.is_one_of("sup")) return add_between("<sup>", content_of(node), "</sup>", out);
    if (node.has("alttext")) return add_between("$", node.attribute("alttext"), "$", out);
    if (node.is_one_of("button") && !node.has("aria-expanded") && !is_in_heading_) return;
    if (!node.is_one_of("code kbd samp tt")) return add_children(node, out);
    const std::string code = raw_text_of(node);
    if (contains(trim(code), "\n")) return add_block(code_block(node), out);
    const std::string fence = fence_for(code, 1);
    const std::string gap = fence.size() > 1 ? " " : "";
    add_between(fence + gap, code, gap + fence, out);
  }

  /// Spaces at the ends stay outside the marks, and blocks get none.
  static void add_between(std::string_view open, std::string_view text, std::string_view close,
                          std::string& out) {
    if (contains(trim(text), "\n\n")) return add_block(trim(text), out);
    if (text != trim_start(text)) add_words(" ", out);
    if (!trim(text).empty()) out.append(open).append(trim(text)).append(close);
    if (trim(text) != trim_start(text)) add_words(" ", out);
  }

  std::string target_of(std::string_view reference) const {
    constexpr std::size_t kMaxUrl = 2000;
    if (is_blank(reference) || reference.starts_with('#') || reference.size() > kMaxUrl) return "";
    return resolve_url(base_, reference).value_or("");
  }

  void add_link(HtmlNode node, std::string& out) {
    const std::string text = content_of(node);
    const std::string target = target_of(node.attribute("href"));
    const std::string_view words = trim(text);
    if (node.attribute("href").starts_with('#') && (words == "¶" || words == "#" || words == "§"))
      return;
    if (target.empty() || words == target) return add_between("", text, "", out);
    add_between(
        "[",
        contains(words, "\n") && !contains(words, "```") ? " " + on_one_line(text) + " " : text,
        "](" + target + ")", out);
  }

  void add_image(HtmlNode node, std::string& out) const {
    const std::string words = on_one_line(node.attribute("alt"));
    const std::string target = target_of(node.attribute("src"));
    // An empty description marks a decoration.
    if (words.empty() && (node.has("alt") || target.empty())) return;
    out += target.empty() ? words : fmt::format("![{}]({})", words, target);
  }

  std::string list_of(HtmlNode list) {
    std::string out;
    long number = list.has("start")
                      ? std::atol(std::string(list.attribute("start").substr(0, 9)).c_str())
                      : 1;
    for (const void* child : list.children()) {
      const HtmlNode item(child);
      std::string text;
      if (++depth_ < kMaxDepth)
        add(item, text);
      else
        add_words(raw_text_of(item), text);
      --depth_;
      if (is_blank(text)) continue;
      if (!contains(text, "```")) text = replace_all(text, "\n\n", "\n");
      std::string mark = "  ";  // A list directly in a list belongs to the item before it.
      if (item.is_one_of("li")) mark = list.is_one_of("ol") ? fmt::format("{}. ", number++) : "- ";
      out += with_prefixes(text, mark, std::string(mark.size(), ' ')) + "\n";
    }
    return out;
  }

  /// Old pages use tables for their layout, and highlighters use them for line numbers.
  static bool is_data_table(HtmlNode table) {
    int blocks = 0;
    table.walk([&](HtmlNode node) {
      blocks += node.is_one_of("table pre h1 h2") ? 1 : 0;
      return blocks < 2;
    });
    return blocks < 2 && table.attribute("role") != "presentation";
  }

  /// By column: a cell from a row above, and how many more rows it covers.
  using TallCells = std::map<std::size_t, std::pair<std::string, long>>;

  std::vector<std::string> cells_of(HtmlNode row, TallCells& tall) {
    constexpr std::size_t kMaxRepeatedBytes = 100;
    std::vector<std::string> cells;
    const auto add_tall_cells = [&] {
      for (auto above = tall.find(cells.size()); above != tall.end() && above->second.second-- > 0;
           above = tall.find(cells.size()))
        cells.push_back(above->second.first);
    };
    for (const void* child : row.children()) {
      const HtmlNode cell(child);
      if (!cell.is_one_of("td th")) continue;
      const auto span = [&](const char* name, long most) {
        return std::clamp(std::atol(std::string(cell.attribute(name).substr(0, 9)).c_str()), 1L,
                          most);
      };
      add_tall_cells();
      std::string text = replace_all(on_one_line(content_of(cell)), "|", "\\|");
      for (long column = span("colspan", 20); column > 0; --column) {
        tall[cells.size()] = {abbreviate(text, kMaxRepeatedBytes), span("rowspan", 200) - 1};
        cells.push_back(std::exchange(text, {}));
      }
    }
    add_tall_cells();
    return cells;
  }

  std::string table_of(HtmlNode table) {
    std::string out;
    bool has_header = false;
    TallCells tall;
    table.walk([&](HtmlNode node) {
      if (is_page_furniture(node, true)) return false;
      if (node.is_one_of("caption")) out += on_one_line(content_of(node)) + "\n\n";
      if (!node.is_one_of("tr")) return !node.is_one_of("caption");
      const std::vector<std::string> cells = cells_of(node, tall);
      if (!cells.empty()) out += "| " + join(cells, " | ") + " |\n";
      if (!cells.empty() && !std::exchange(has_header, true))
        out += "|" + join(std::vector<std::string>(cells.size(), "---"), "|") + "|\n";
      return false;
    });
    return out;
  }

  std::string base_;
  int depth_ = 0;
  bool is_in_content_ = false;
  bool is_in_heading_ = false;
};

/// XHTML may write `<script/>`. In HTML that would swallow the rest of the page.
std::string without_empty_raw_tags(std::string_view html) {
  std::string kept;
  for (const std::string_view piece : split(html, '<')) {
    const std::size_t end = piece.find('>');
    const bool is_empty_tag =
        end != std::string_view::npos && piece.substr(0, end).ends_with('/') &&
        std::ranges::any_of(std::array{"script", "style", "title", "iframe", "textarea"},
                            [&](auto* tag) { return piece.starts_with(tag); });
    kept.append(is_empty_tag || piece.data() == html.data() ? "" : "<")
        .append(is_empty_tag ? piece.substr(end + 1) : piece);
  }
  return kept;
}

/// For a page that only sends a browser to another.
std::string refresh_notice(HtmlNode meta, const std::string& base) {
  const std::string content = replace_all(std::string(meta.attribute("content")), "'", "");
  const std::size_t at = ascii_lower(content).find("url=");
  if (ascii_lower(meta.attribute("http-equiv")) != "refresh" || at == std::string::npos) return "";
  return "\n\nThis page leads on to " +
         resolve_url(base, content.substr(at + 4)).value_or("another");
}

}  // namespace

std::string html_to_markdown(std::string_view html, const std::string& url) {
  const std::string source = without_empty_raw_tags(html);
  const HtmlDocument document(source);
  std::string refresh;
  std::string title;
  std::string base = url;
  document.root().walk([&](HtmlNode node) {
    if (node.is_one_of("title")) title = on_one_line(raw_text_of(node));
    if (node.is_one_of("base")) base = resolve_url(url, node.attribute("href")).value_or(url);
    if (node.is_one_of("meta") && refresh.empty()) refresh = refresh_notice(node, base);
    return node.is_one_of("html head");
  });
  const std::string body(trim(MarkdownWriter(base).content_of(document.root()) + refresh));
  const bool has_title = title.empty() || body.starts_with("# " + title);
  return make_valid_utf8(has_title ? body : fmt::format("Title: {}\n\n{}", title, body));
}

}  // namespace tenon
