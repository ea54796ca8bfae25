#pragma once

#include <string>

#include "tenon/settings/configuration.hpp"

namespace tenon::cli {

/// Tells a user who looks elsewhere what tenon is doing: in the window's title, with the bell, and
/// with a notification in the terminals that are known to have one. A plain value.
class Attention {
 public:
  explicit Attention(const Configuration& config);

  /// `state` is like "working".
  void set_title(std::string_view state) const;
  void call(std::string_view state) const;

 private:
  std::string message(std::string_view state) const;

  std::string folder_;
  bool rings_;
  bool has_notifications_;
};

}  // namespace tenon::cli
