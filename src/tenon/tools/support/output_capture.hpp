#pragma once

#include <string>
#include <string_view>

namespace tenon {

/// Keeps the head and the tail of output of any length, in bounded memory. Not thread-safe.
class OutputCapture {
 public:
  explicit OutputCapture(std::size_t max_bytes) : max_bytes_(max_bytes) {}

  void add(std::string_view bytes);

  /// Valid UTF-8 of at most `max_bytes`, and a notice where something is left out.
  std::string text() const;

 private:
  std::size_t max_bytes_;
  std::size_t total_ = 0;
  std::string head_;
  std::string tail_;
};

}  // namespace tenon
