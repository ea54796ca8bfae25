#include "tenon/os/encoding.hpp"

#include <array>
#include <cerrno>
#include <cstdint>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

using namespace std::string_view_literals;

struct BomEncoding {
  std::string_view name;
  std::string_view bom;
  std::string_view alias;  ///< A normalised name for this encoding with its BOM.
};

/// The BOM of UTF-32LE starts with that of UTF-16LE, so it comes first.
constexpr std::array<BomEncoding, 5> kBomEncodings = {{{"UTF-8", kUtf8Bom, "utf8sig"},
                                                       {"UTF-32LE", "\xFF\xFE\0\0"sv, "utf32"},
                                                       {"UTF-32BE", "\0\0\xFE\xFF"sv, ""},
                                                       {"UTF-16LE", "\xFF\xFE", "utf16"},
                                                       {"UTF-16BE", "\xFE\xFF", ""}}};

std::string normalised_name(std::string_view name) {
  std::string bare = ascii_lower(name);
  std::erase_if(bare, [](char c) { return c == '-' || c == '_' || c == ' '; });
  return bare;
}

Iconv open_iconv(const std::string& to, const std::string& from) {
  iconv_t opened = ::iconv_open(to.c_str(), from.c_str());
  return {reinterpret_cast<std::intptr_t>(opened) == -1 ? nullptr : opened, ::iconv_close};
}

/// Converts as much as it can, and returns the errno that stopped it, or 0. A null `input` asks for
/// the bytes that end a stateful encoding.
int convert(const Iconv& iconv, std::string_view* input, std::string& output) {
  std::array<char, 65536> buffer;
  char* from = input == nullptr ? nullptr : const_cast<char*>(input->data());
  std::size_t left = input == nullptr ? 0 : input->size();
  int error = E2BIG;
  while (error == E2BIG) {
    char* to = buffer.data();
    std::size_t room = buffer.size();
    const bool stopped = ::iconv(iconv.get(), &from, &left, &to, &room) == SIZE_MAX;
    error = stopped ? errno : 0;
    output.append(buffer.data(), to);
  }
  if (input != nullptr) input->remove_prefix(input->size() - left);
  return error;
}

}  // namespace

Encoding named_encoding(std::string_view name) {
  const std::string bare = normalised_name(name);
  if (bare.empty() || bare == "utf8") return {};
  for (const BomEncoding& known : kBomEncodings) {
    if (bare == known.alias) return {std::string(known.name), std::string(known.bom)};
  }
  // iconv treats suffixes such as "//IGNORE" as permission to drop characters.
  if (name.find_first_of("/,\0"sv) == std::string_view::npos) {
    for (const std::string& spelling : {std::string(name), bare}) {  // Python writes "latin-1".
      if (open_iconv("UTF-8", spelling)) return {spelling};
    }
  }
  throw tool_error(
      "There is no encoding named \"{}\". Use a name such as UTF-8, GBK, Big5, "
      "Shift_JIS or UTF-16.",
      abbreviate(name, 40));
}

Encoding encoding_of(std::string_view start, std::string_view declared) {
  const Encoding named = named_encoding(declared);
  for (const BomEncoding& known : kBomEncodings) {
    if (start.starts_with(known.bom)) return {std::string(known.name), std::string(known.bom)};
  }
  return {named.name};
}

std::optional<std::string> encode(std::string_view text, const Encoding& encoding) {
  const Iconv iconv = open_iconv(encoding.name, "UTF-8");
  std::string bytes;
  std::string_view left = text;
  if (convert(iconv, &left, bytes) != 0 || convert(iconv, nullptr, bytes) != 0) return std::nullopt;
  // Some encodings substitute a similar character for one that they lack.
  if (Decoder(encoding).decode(bytes, true) != text) return std::nullopt;
  return bytes;
}

std::string decode_marked(std::string_view bytes) {
  const Encoding encoding = encoding_of(bytes, "");
  return Decoder(encoding).decode(bytes.substr(encoding.bom.size()), true);
}

Decoder::Decoder(const Encoding& encoding) : iconv_(open_iconv("UTF-8", encoding.name)) {}

std::string Decoder::decode(std::string_view bytes, bool last) {
  held_ += bytes;
  std::string_view left = held_;
  std::string text;
  while (const int error = convert(iconv_, &left, text)) {
    if (error == EINVAL && !last) break;
    clean_ = false;
    text += kReplacementMark;
    left.remove_prefix(1);
  }
  if (last) convert(iconv_, nullptr, text);
  held_.erase(0, held_.size() - left.size());
  return text;
}

}  // namespace tenon
