#pragma once

#include <gumbo.h>

#include <memory_resource>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tenon {

/// A node of a parsed page. It is valid as long as its document.
class HtmlNode {
 public:
  explicit HtmlNode(const void* node) : node_(static_cast<const GumboNode*>(node)) {}

  /// In lower case. It is "" for text, for a comment, and for a tag that HTML does not define.
  std::string_view tag() const;
  bool is_one_of(std::string_view tags) const;  ///< `tags` has spaces between them.
  bool has(const char* attribute) const;
  std::string_view attribute(const char* name) const;
  std::string_view text() const;  ///< "" unless it is text.
  /// Each converts to an HtmlNode.
  std::span<void*> children() const;

  /// Visits this node and those in it, in the order of the page, at any depth. `visit` returns
  /// whether to enter the node.
  template <class Visit>
  void walk(const Visit& visit) const {
    for (std::vector<HtmlNode> stack = {*this}; !stack.empty();) {
      const HtmlNode node = stack.back();
      stack.pop_back();
      if (!visit(node)) continue;
      const std::span<void*> inner = node.children();
      for (std::size_t i = inner.size(); i-- > 0;) stack.emplace_back(inner[i]);
    }
  }

 private:
  bool is_element() const { return node_->type == GUMBO_NODE_ELEMENT; }

  const GumboNode* node_;
};

/// Parses UTF-8 as a browser does. Borrows the text. Throws ToolError if it is nested too deeply.
class HtmlDocument {
 public:
  static constexpr int kMaxOpenTags = 10'000;

  explicit HtmlDocument(std::string_view html);
  HtmlDocument(const HtmlDocument&) = delete;
  HtmlDocument& operator=(const HtmlDocument&) = delete;

  HtmlNode root() const { return HtmlNode(output_->root); }

 private:
  std::pmr::monotonic_buffer_resource memory_;  ///< Gumbo's own way to free a tree is recursive.
  GumboOutput* output_;
};

}  // namespace tenon
