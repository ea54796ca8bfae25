#pragma once

#include <string>

#include "tenon/core/tool.hpp"

namespace tenon {

/// Adds advice for the model after the result's text. Does nothing for "".
inline void add_notice(const Context& context, std::string text) {
  if (!text.empty()) context.attach({ResultPart::Kind::notice, std::move(text)});
}

/// Marks the result as empty, with a notice that says so. Returns its text, which is "".
inline std::string nothing_found(const Context& context, std::string notice) {
  context.facts().empty = true;
  add_notice(context, std::move(notice));
  return "";
}

/// Sets the notice that ends the result if it is cut.
inline void notice_when_cut(const Context& context, std::string notice) {
  context.when_cut([notice = std::move(notice)](std::string_view) { return notice; });
}

}  // namespace tenon
