// Reads and writes workspace files as text, in any encoding.
#pragma once

#include <string>
#include <string_view>

#include "tenon/os/encoding.hpp"
#include "tenon/os/workspace.hpp"

namespace tenon {

/// The largest file that can be edited or outlined. Both load the whole file into memory.
inline constexpr std::size_t kMaxTextFileBytes = 32'000'000;

/// Reads a file of any size as UTF-8, piece by piece, with no BOM and with LF for CRLF.
class TextStream {
 public:
  /// Throws ToolError for a binary file.
  TextStream(Fd file, std::string name, std::string_view declared_encoding);

  /// Returns the unconsumed part of the current piece. It is empty at the end of the file.
  std::string_view peek();
  void consume(std::size_t bytes) { consumed_ += bytes; }
  /// How much has been consumed.
  std::size_t offset() const { return earlier_bytes_ + consumed_; }

  int fd() const { return file_.get(); }
  const Encoding& encoding() const { return encoding_; }
  bool clean() const { return decoder_.clean(); }

 private:
  void decode_piece(std::string_view bytes);

  Fd file_;
  std::string name_;
  std::string piece_;
  Encoding encoding_;
  Decoder decoder_;
  std::size_t earlier_bytes_ = 0;
  std::size_t consumed_ = 0;
  bool held_return_ = false;
  bool ended_ = false;
};

/// A whole file, to be changed and written back with no other byte altered.
struct TextFile {
  std::string name;
  Encoding encoding;
  /// Has no BOM. It is UTF-8 if `decoded`. Otherwise it is raw bytes, and only ASCII is understood.
  std::string text = {};
  bool decoded = true;

  /// Throws ToolError for a file that is binary or too large.
  static TextFile load(int fd, const std::string& name, std::string_view declared_encoding);

  /// Throws ToolError if `addition` contains a masked secret, or if it has non-ASCII text and the
  /// file is not decoded.
  void require_writable(std::string_view addition) const;

  /// Encodes the new text. Throws ToolError if the encoding lacks a character.
  std::string to_bytes(std::string_view new_text) const;
};

/// Says why a file shows replacement marks, and what to do about it.
std::string wrong_encoding_notice(std::string_view name, const Encoding& encoding);

std::string with_lf(std::string_view text);
std::string with_crlf(std::string_view text);

/// Returns the diff that the user sees when asked to approve a change.
std::string change_preview(const TextFile& before, std::string_view after);

}  // namespace tenon
