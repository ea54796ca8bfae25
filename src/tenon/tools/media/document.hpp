#pragma once

#include <string>
#include <vector>

namespace tenon {

/// A file that is not plain text, as a model reads it. A plain value.
struct Document {
  struct Figure {
    std::size_t offset;  ///< Where the text mentions it.
    std::string bytes;
    std::string media_type = "image/png";
  };

  std::string text = {};
  std::vector<Figure> figures = {};
  std::string notice = {};             ///< Always shown.
  std::string notice_for_a_part = {};  ///< Shown if the text does not fit in one result.
};

}  // namespace tenon
