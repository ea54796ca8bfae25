#include "tenon/tools/web/html_document.hpp"

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

/// The parser's time grows with the square of the depth, so an estimate refuses such a page first.
void refuse_deep_nesting(std::string_view html) {
  constexpr std::string_view kContainers =
      "article b blockquote div dl em font i ol section span strong table ul";
  int open = 0;
  for (auto at = html.find('<'); at != std::string_view::npos; at = html.find('<', at + 1)) {
    const bool closes = html.substr(at).starts_with("</");
    const std::string_view start = html.substr(at + (closes ? 2 : 1), 12);
    if (!is_in_list(ascii_lower(start.substr(0, start.find_first_of(" \n>"))), kContainers))
      continue;
    open = closes ? std::max(0, open - 1) : open + 1;
    if (open > HtmlDocument::kMaxOpenTags)
      throw tool_error("The page is nested over {} levels deep.", HtmlDocument::kMaxOpenTags);
  }
}

}  // namespace

std::string_view HtmlNode::tag() const {
  return is_element() ? gumbo_normalized_tagname(node_->v.element.tag) : "";
}

bool HtmlNode::is_one_of(std::string_view tags) const { return is_in_list(tag(), tags); }

bool HtmlNode::has(const char* attribute) const {
  return is_element() && gumbo_get_attribute(&node_->v.element.attributes, attribute) != nullptr;
}

std::string_view HtmlNode::attribute(const char* name) const {
  return has(name) ? gumbo_get_attribute(&node_->v.element.attributes, name)->value : "";
}

std::string_view HtmlNode::text() const {
  const GumboNodeType type = node_->type;
  return type == GUMBO_NODE_TEXT || type == GUMBO_NODE_WHITESPACE || type == GUMBO_NODE_CDATA
             ? node_->v.text.text
             : "";
}

std::span<void*> HtmlNode::children() const {
  if (!is_element()) return {};
  return {node_->v.element.children.data, node_->v.element.children.length};
}

HtmlDocument::HtmlDocument(std::string_view html) {
  refuse_deep_nesting(html);
  GumboOptions options = kGumboDefaultOptions;
  options.max_errors = 0;  // Each would copy the stack of open tags.
  options.userdata = &memory_;
  options.allocator = [](void* memory, std::size_t size) {
    return static_cast<std::pmr::monotonic_buffer_resource*>(memory)->allocate(size + 1);
  };
  options.deallocator = [](void*, void*) {};
  output_ = gumbo_parse_with_options(&options, html.empty() ? "" : html.data(), html.size());
}

}  // namespace tenon
