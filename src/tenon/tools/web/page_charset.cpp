#include "tenon/tools/web/page_charset.hpp"

#include <array>

#include "tenon/core/error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/encoding.hpp"

namespace tenon {
namespace {

/// Browsers read these names as larger sets, so pages rely on that.
constexpr auto kWiderCharsets = std::to_array<std::pair<std::string_view, std::string_view>>({
    {" gb2312 gbk x-gbk gb_2312-80 ", "GB18030"},
    {" big5 ", "BIG5-HKSCS"},
    {" shift_jis shift-jis sjis x-sjis ", "CP932"},
    {" euc-kr ks_c_5601-1987 ", "CP949"},
    {" iso-8859-1 latin1 us-ascii ascii ", "CP1252"},
});

/// The value in `key="value"`, or "". The text is in lower case.
std::string charset_after(std::string_view text, std::string_view key) {
  const std::size_t at = text.find(key);
  if (at == std::string_view::npos) return "";
  text = trim_start(text.substr(at + key.size()));
  if (!text.starts_with('=')) return "";
  text.remove_prefix(std::min(text.find_first_not_of("=\"' \t\r\n"), text.size()));
  return std::string(
      text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_")));
}

std::string charset_in_markup(std::string_view bytes) {
  constexpr std::size_t kMaxHeadBytes = 100'000;
  const std::string head = ascii_lower(bytes.substr(0, kMaxHeadBytes));
  for (const std::string_view piece : split(head, '<')) {
    const std::string_view tag = piece.substr(0, piece.find('>'));
    if (!tag.starts_with("meta") && !tag.starts_with("?xml")) continue;
    std::string name = charset_after(tag, tag.starts_with("meta") ? "charset" : "encoding");
    if (name.starts_with("utf-16") || name == "unicode")
      return "";  // It was just read as ASCII, so that is wrong.
    if (!name.empty()) return name;
  }
  return "";
}

/// Browsers ignore a name that they do not know, such as `utf8mb4`.
bool is_known_charset(const std::string& name) {
  try {
    named_encoding(name);
    return !name.empty();
  } catch (const ToolError&) {
    return false;
  }
}

std::string usable_charset(std::string name) {
  for (const auto& [names, wider] : kWiderCharsets) {
    if (contains(names, " " + name + " ")) name = wider;
  }
  return is_known_charset(name) ? name : "";
}

}  // namespace

std::string decode_page(std::string_view bytes, std::string_view content_type) {
  const std::string type = ascii_lower(content_type);
  std::string name = usable_charset(charset_after(type, "charset"));
  if (name.empty() && (type.empty() || contains(type, "html") || contains(type, "xml")))
    name = usable_charset(charset_in_markup(bytes));
  const Encoding encoding = encoding_of(bytes, name);
  return Decoder(encoding).decode(bytes.substr(encoding.bom.size()), true);
}

}  // namespace tenon
