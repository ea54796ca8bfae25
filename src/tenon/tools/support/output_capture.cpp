#include "tenon/tools/support/output_capture.hpp"

#include <fmt/format.h>

#include "tenon/core/text.hpp"

namespace tenon {

void OutputCapture::add(std::string_view bytes) {
  total_ += bytes.size();
  const std::string_view for_head = bytes.substr(0, max_bytes_ - head_.size());
  head_ += for_head;
  if (total_ > max_bytes_) save(bytes.substr(for_head.size()));
  tail_ += bytes;
  if (tail_.size() > 4 * max_bytes_) tail_.erase(0, tail_.size() - max_bytes_);
}

/// `bytes` are those after the head.
void OutputCapture::save(std::string_view bytes) {
  if (!save_error_.empty()) return;
  const auto write = [this](std::string_view piece) {
    piece = piece.substr(0, SavedOutputs::kMaxFileBytes - saved_);
    write_all(file_->fd.get(), piece, "write");
    saved_ += piece.size();
    hash_->add(piece);
  };
  try {
    if (!file_) {
      file_ = outputs_.create();
      hash_.emplace();
      write(head_);
    }
    write(bytes);
  } catch (const std::system_error& error) {
    save_error_ = error.code().message();
  }
}

std::string OutputCapture::where_the_rest_is() {
  if (!save_error_.empty()) return fmt::format("It could not be saved ({}).", save_error_);
  // Named by its content, so that a replay of the command gives the same result.
  const fs::path named = file_->path.parent_path() / (hash_->finish().substr(0, 12) + ".txt");
  fs::rename(file_->path, named);
  return fmt::format("Read or search {} in {}",
                     saved_ == total_ ? "all of it" : "its first " + human_size(saved_),
                     named.string());
}

std::string OutputCapture::finish(const Context& context) {
  std::string head = make_valid_utf8(head_);
  if (total_ <= max_bytes_ && head.size() <= max_bytes_) return head;
  context.facts().cut = true;
  save("");
  return fmt::format("{}\n[Cut here: the output has {} bytes. {} ]\n{}",
                     head_bytes(head, max_bytes_ / 2), total_, where_the_rest_is(),
                     tail_bytes(make_valid_utf8(tail_), max_bytes_ / 2));
}

}  // namespace tenon
