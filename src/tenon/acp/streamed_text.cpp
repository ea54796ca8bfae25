#include "tenon/acp/streamed_text.hpp"

#include <utility>

namespace tenon::acp {

StreamedText::Piece StreamedText::add(const std::string& fragment) {
  const std::string_view ahead = std::string_view(shown_).substr(written_);
  Piece piece;
  if (fragment.starts_with(ahead)) {
    piece.text = fragment.substr(ahead.size());
    shown_ += piece.text;
  } else if (!ahead.starts_with(fragment)) {
    shown_.replace(written_, std::string::npos, fragment);
    piece = {shown_, true};
  }
  written_ += fragment.size();
  return piece;
}

StreamedText::Piece StreamedText::finish() {
  const StreamedText ended = std::exchange(*this, {});
  if (ended.written_ == ended.shown_.size()) return {};
  return {ended.shown_.substr(0, ended.written_), true};
}

}  // namespace tenon::acp
