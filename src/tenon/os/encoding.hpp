// Bytes to UTF-8 and back, through iconv. Nothing is guessed.
#pragma once

#include <iconv.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace tenon {

struct Encoding {
  std::string name = "UTF-8";  ///< As iconv knows it.
  std::string bom = {};        ///< The mark that the file starts with, if any.
};

/// The encoding for a new file. Throws ToolError if there is none of that name.
Encoding named_encoding(std::string_view name);

/// The encoding of a file that begins with `start`: what its BOM says, else `declared`.
Encoding encoding_of(std::string_view start, std::string_view declared);

/// Without the BOM. Nothing if the encoding lacks one of the characters.
std::optional<std::string> encode(std::string_view text, const Encoding& encoding);

/// The text of settings or piped input: UTF-8, unless a BOM says otherwise, as on Windows.
std::string decode_marked(std::string_view bytes);

using Iconv = std::unique_ptr<void, int (*)(iconv_t)>;

/// Converts to UTF-8 piece by piece. A byte that makes no sense becomes U+FFFD. Not thread-safe.
class Decoder {
 public:
  explicit Decoder(const Encoding& encoding);

  /// Holds back the start of a character that the next piece may complete, unless this is the last.
  std::string decode(std::string_view bytes, bool last);

  /// Whether every byte so far made sense.
  bool clean() const { return clean_; }

 private:
  Iconv iconv_;
  std::string held_;
  bool clean_ = true;
};

}  // namespace tenon
