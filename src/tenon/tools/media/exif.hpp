#pragma once

#include <string_view>

namespace tenon {

/// How to turn a stored picture upright: first mirror it, and then swap its axes.
struct Orientation {
  bool mirrors_x = false;
  bool mirrors_y = false;
  bool swaps_axes = false;

  bool operator==(const Orientation&) const = default;
};

/// A camera stores a JPEG as its sensor saw it, and notes how it was held. Pure.
Orientation exif_orientation(std::string_view image);

}  // namespace tenon
