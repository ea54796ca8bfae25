// Converts bytes to UTF-8 and back with iconv. The encoding is never guessed.
#pragma once

#include <iconv.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace tenon {

struct Encoding {
  std::string name = "UTF-8";  ///< The name that iconv uses.
  std::string bom = {};        ///< The byte order mark at the start of the file, if any.
};

/// Returns the encoding for a new file. Throws ToolError if the name is unknown.
Encoding named_encoding(std::string_view name);

/// Returns the encoding that the BOM in `start` gives, or else `declared`.
Encoding encoding_of(std::string_view start, std::string_view declared);

/// Does not add the BOM. Returns nothing if the encoding lacks one of the characters.
std::optional<std::string> encode(std::string_view text, const Encoding& encoding);

/// Decodes settings or piped input. It is UTF-8 unless it has another BOM, as on Windows.
std::string decode_marked(std::string_view bytes);

using Iconv = std::unique_ptr<void, int (*)(iconv_t)>;

/// Converts a stream to UTF-8. An invalid byte becomes U+FFFD. Not thread-safe.
class Decoder {
 public:
  explicit Decoder(const Encoding& encoding);

  /// Keeps an incomplete character for the next call, unless `last` is set.
  std::string decode(std::string_view bytes, bool last);

  /// Returns true if every byte so far was valid.
  bool clean() const { return clean_; }

 private:
  Iconv iconv_;
  std::string held_;
  bool clean_ = true;
};

}  // namespace tenon
