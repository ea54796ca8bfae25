#include "tenon/tools/support/text_file.hpp"

#include <fmt/format.h>

#include "tenon/core/diff.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/redactor.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

constexpr std::size_t kPieceBytes = 65536;

void require_text(std::string_view start, std::string_view name, int fd) {
  if (start.substr(0, kPieceBytes).find('\0') == std::string_view::npos) return;
  throw tool_error(
      "{} is a binary file ({}), not text. If it is UTF-16 with no BOM, pass that as `encoding`.",
      name, human_size(status_of(fd).size));
}

std::string_view first_unencodable(std::string_view text, const Encoding& encoding) {
  while (text.size() > first_character(text).size) {
    const std::size_t middle = std::max(text.size() / 2, first_character(text).size);
    const std::string_view half = head_bytes(text, middle);
    text = encode(half, encoding) ? text.substr(half.size()) : half;
  }
  return text;
}

}  // namespace

TextStream::TextStream(Fd file, std::string name, std::string_view declared_encoding)
    : file_(std::move(file)),
      name_(std::move(name)),
      piece_(read_up_to(file_.get(), kPieceBytes, name_)),
      encoding_(encoding_of(piece_, declared_encoding)),
      decoder_(encoding_) {
  decode_piece(piece_.substr(encoding_.bom.size()));
  require_text(piece_, name_, file_.get());
}

std::string_view TextStream::peek() {
  while (consumed_ == piece_.size() && !ended_) {
    decode_piece(read_up_to(file_.get(), kPieceBytes, name_));
  }
  return std::string_view(piece_).substr(consumed_);
}

void TextStream::decode_piece(std::string_view bytes) {
  ended_ = bytes.empty();
  piece_ = with_lf((held_return_ ? "\r" : "") + decoder_.decode(bytes, ended_));
  held_return_ = !ended_ && piece_.ends_with('\r');  // Its LF may start the next piece.
  if (held_return_) piece_.pop_back();
  earlier_bytes_ += std::exchange(consumed_, 0);
}

TextFile TextFile::load(int fd, const std::string& name, std::string_view declared_encoding) {
  const auto size = status_of(fd).size;
  std::string bytes;
  if (size <= kMaxTextFileBytes) bytes = read_up_to(fd, kMaxTextFileBytes + 1, name);
  if (std::max(size, bytes.size()) > kMaxTextFileBytes) {
    throw tool_error("{} is too large for this tool: its size is {}, and the limit is {}.", name,
                     human_size(size), human_size(kMaxTextFileBytes));
  }
  TextFile file{name, encoding_of(bytes, declared_encoding)};
  bytes.erase(0, file.encoding.bom.size());
  file.text = Decoder(file.encoding).decode(bytes, true);
  require_text(file.text, file.name, fd);
  // The text is safe to write back only if encoding it gives the original bytes.
  file.decoded = encode(file.text, file.encoding) == bytes;
  if (file.decoded) return file;
  if (encode("ascii\n", file.encoding) != "ascii\n") {
    throw ToolError(wrong_encoding_notice(file.name, file.encoding));
  }
  file.text = std::move(bytes);
  return file;
}

void TextFile::require_writable(std::string_view addition) const {
  if (contains(addition, Redactor::kMask) && !contains(text, Redactor::kMask)) {
    throw tool_error(
        "{} stands for a value that you were not shown, and writing it would "
        "destroy that value. Edit only the text around it.",
        Redactor::kMask);
  }
  if (decoded || is_ascii(addition)) return;
  throw tool_error("{} Until then only ASCII text can be edited. Nothing was changed.",
                   wrong_encoding_notice(name, encoding));
}

std::string TextFile::to_bytes(std::string_view new_text) const {
  if (!decoded) return encoding.bom + std::string(new_text);
  if (const auto bytes = encode(new_text, encoding)) return encoding.bom + *bytes;
  const std::string_view lacking = first_unencodable(new_text, encoding);
  throw tool_error("The encoding {} has no character \"{}\" (U+{:04X}). Nothing was changed in {}.",
                   encoding.name, lacking,
                   static_cast<std::uint32_t>(first_character(lacking).code), name);
}

std::string wrong_encoding_notice(std::string_view name, const Encoding& encoding) {
  return fmt::format(
      "{} is not valid {}, so some of its bytes show as {}. Pass its real encoding, such as GBK "
      "or latin1, in the `encoding` argument.",
      name, encoding.name, kReplacementMark);
}

std::string with_lf(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  for (auto at = text.find("\r\n"); at != std::string_view::npos; at = text.find("\r\n")) {
    result += text.substr(0, at);
    text.remove_prefix(at + 1);
  }
  return result += text;
}

std::string with_crlf(std::string_view text) { return join(split(with_lf(text), '\n'), "\r\n"); }

std::string change_preview(const TextFile& before, std::string_view after) {
  constexpr std::size_t kMaxLines = 1000;
  const std::string hunks = diff_hunks(with_lf(before.text), with_lf(after), kMaxLines);
  return make_valid_utf8(fmt::format("--- {0}\n+++ {0}\n{1}", before.name,
                                     hunks.empty() ? "(no line changes)\n" : hunks));
}

}  // namespace tenon
