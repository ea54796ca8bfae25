#include "tenon/cli/piped_text.hpp"

#include <fmt/format.h>

#include "tenon/core/text.hpp"
#include "tenon/os/encoding.hpp"

namespace tenon::cli {

PipedText decode_piped(std::string_view bytes, const std::string& declared) {
  const Encoding encoding = encoding_of(bytes, declared);
  bytes.remove_prefix(encoding.bom.size());
  Decoder decoder(encoding);
  const std::string text = decoder.decode(bytes, true);
  std::string caution;
  if (!decoder.clean()) {
    caution = fmt::format(
        "Standard input is not valid {}, so some of its bytes show as {}. Give its real "
        "encoding, such as GBK or latin1, with --encoding.",
        encoding.name, kReplacementMark);
  } else if (contains(text, {"\0", 1})) {
    caution = "Standard input looks binary. If it is UTF-16 with no BOM, say so with --encoding.";
  } else if (text != bytes && is_valid_utf8(bytes) && !is_ascii(bytes) && encoding.bom.empty()) {
    caution = fmt::format("Standard input was read as {}. If it is UTF-8, add --encoding utf-8.",
                          encoding.name);
  }
  return {replace_all(text, "\r\n", "\n"), caution};
}

}  // namespace tenon::cli
