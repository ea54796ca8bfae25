#pragma once

#include <string>
#include <string_view>

namespace tenon::cli {

struct PipedText {
  std::string text;     ///< UTF-8, with LF for CRLF.
  std::string caution;  ///< Why it may be garbled, or "".
};

/// Decodes standard input like a file: by its BOM, or else by the setting `encoding`. Pure.
PipedText decode_piped(std::string_view bytes, const std::string& declared);

}  // namespace tenon::cli
