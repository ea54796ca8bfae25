#include "tenon/tools/support/output_capture.hpp"

#include <fmt/format.h>

#include "tenon/core/text.hpp"

namespace tenon {

void OutputCapture::add(std::string_view bytes) {
  total_ += bytes.size();
  head_ += bytes.substr(0, max_bytes_ - head_.size());
  tail_ += bytes;
  if (tail_.size() > 4 * max_bytes_) tail_.erase(0, tail_.size() - max_bytes_);
}

std::string OutputCapture::text() const {
  if (total_ == 0) return "[No output.]";
  std::string head = make_valid_utf8(head_);
  if (total_ <= max_bytes_ && head.size() <= max_bytes_) return head;
  return fmt::format(
      "{}\n[Cut here: the output has {} bytes. Filter it, or send it to a file, for the rest.]\n{}",
      head_bytes(head, max_bytes_ / 2), total_, tail_bytes(make_valid_utf8(tail_), max_bytes_ / 2));
}

}  // namespace tenon
