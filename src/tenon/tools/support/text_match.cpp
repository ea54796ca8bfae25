#include "tenon/tools/support/text_match.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <cstring>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

/// The wanted text already has LF line endings, so in it a CR before an LF is a real character.
enum class Side { file, wanted };

/// Walks text in the units that are compared: a character, a CRLF, or the blanks that end a line.
class UnitCursor {
 public:
  UnitCursor(std::string_view text, Likeness likeness, Side side)
      : text_(text), likeness_(likeness), side_(side) {}

  bool done() const { return at_ == text_.size(); }
  std::size_t offset() const { return at_; }

  /// Whether the next unit is trailing blanks, which a loose match ignores.
  bool at_trailing_blanks() {
    if (likeness_ == Likeness::exact || done() || at_ < inner_blanks_end_) return false;
    const std::size_t end = blanks_end();
    const std::string_view rest = text_.substr(end);
    if (end > at_ && (rest.empty() || rest.starts_with('\n') || is_crlf_at(end))) return true;
    inner_blanks_end_ = end;
    return false;
  }

  /// Advances by one unit and returns its normalised form, which is valid until the next call.
  std::string_view next() {
    if (at_trailing_blanks()) {
      at_ = blanks_end();
      return {};
    }
    if (is_crlf_at(at_)) ++at_;
    const Character character = first_character(text_.substr(at_));
    at_ += character.size;
    plain_ = likeness_ == Likeness::loose && character.size > 1 ? plain_form(character.code) : '\0';
    if (plain_ != 0) return {&plain_, 1};
    return text_.substr(at_ - character.size, character.size);
  }

 private:
  bool is_crlf_at(std::size_t at) const {
    return side_ == Side::file && text_.substr(at).starts_with("\r\n");
  }

  std::size_t blanks_end() const {
    std::size_t end = at_;
    while (end < text_.size()) {
      const Character character = first_character(text_.substr(end));
      const char32_t code = character.code;
      if (code != ' ' && code != '\t' && code != 0x3000 && code != 0xA0) break;
      end += character.size;
    }
    return end;
  }

  std::string_view text_;
  Likeness likeness_;
  Side side_;
  std::size_t at_ = 0;
  std::size_t inner_blanks_end_ = 0;  ///< Avoids rescanning a run from each of its blanks.
  char plain_ = 0;
};

std::string folded(std::string_view text, Likeness likeness, Side side) {
  std::string result;
  result.reserve(text.size());
  for (UnitCursor cursor(text, likeness, side); !cursor.done();) result += cursor.next();
  return result;
}

/// Maps increasing offsets in the normalised text to offsets in the original text.
class Unfolder {
 public:
  Unfolder(std::string_view text, Likeness likeness) : cursor_(text, likeness, Side::file) {}

  std::size_t offset_of(std::size_t folded_offset, bool with_trailing_blanks) {
    while (folded_ < folded_offset) folded_ += cursor_.next().size();
    if (with_trailing_blanks && cursor_.at_trailing_blanks()) cursor_.next();
    return cursor_.offset();
  }

 private:
  UnitCursor cursor_;
  std::size_t folded_ = 0;
};

using BytePairs = std::bitset<1024>;

BytePairs byte_pairs(std::string_view line) {
  BytePairs pairs;
  unsigned previous = 0;
  for (const char c : trim(line)) {
    const auto byte = static_cast<unsigned char>(c);
    pairs.set((previous * 131 + byte) % pairs.size());
    previous = byte;
  }
  return pairs;
}

double similarity(const BytePairs& a, const BytePairs& b) {
  const std::size_t either = (a | b).count();
  return either == 0 ? 0 : static_cast<double>((a & b).count()) / static_cast<double>(either);
}

}  // namespace

char plain_form(char32_t code) {
  constexpr std::u32string_view kFancy = U"“”„‟「」『』‘’‚‛。、【】《》\u3000\u00A0";
  constexpr std::string_view kPlain = R"(""""""""''''.,[]<>  )";
  static_assert(kFancy.size() == kPlain.size());
  if (const std::size_t at = kFancy.find(code); at != std::u32string_view::npos) return kPlain[at];
  if (code < 0xFF01 || code > 0xFF5E) return 0;
  const auto ascii = static_cast<char>(code - 0xFEE0);
  return std::isalnum(ascii) != 0 ? '\0' : ascii;
}

std::vector<Span> find_occurrences(std::string_view text, std::string_view wanted,
                                   Likeness likeness, bool overlapping) {
  std::string haystack = folded(text, likeness, Side::file);
  const std::string needle = folded(wanted, likeness, Side::wanted);
  if (likeness == Likeness::loose && is_blank(needle)) return {};
  // Blanks at the end of `wanted` are ignored only if the file's line ends there too.
  const bool must_end_line =
      folded(std::string(wanted) + "|", likeness, Side::wanted).size() > needle.size() + 1;
  const std::string sought = must_end_line ? needle + "\n" : needle;
  if (must_end_line) haystack += '\n';
  Unfolder starts(text, likeness);
  Unfolder ends(text, likeness);
  std::vector<Span> found;
  for (std::size_t from = 0; from < haystack.size(); ++from) {
    const void* match =
        ::memmem(haystack.data() + from, haystack.size() - from, sought.data(), sought.size());
    if (match == nullptr) break;
    from = static_cast<std::size_t>(static_cast<const char*>(match) - haystack.data());
    const std::size_t end = from + needle.size();
    std::size_t start = starts.offset_of(from, false);
    // The previous match may have taken the trailing blanks that this one starts with.
    if (!overlapping && !found.empty()) start = std::max(start, found.back().end);
    found.push_back({start, ends.offset_of(end, must_end_line)});
    if (!overlapping || found.size() > 1) from = end - 1;
  }
  return found;
}

std::vector<std::size_t> align(std::string_view wanted, std::string_view found, Likeness likeness) {
  std::vector<std::size_t> offsets;
  UnitCursor ours(wanted, likeness, Side::wanted);
  UnitCursor theirs(found, likeness, Side::file);
  while (!ours.done()) {
    const std::size_t start = theirs.offset();
    // Trailing blanks that only the file has go with the line end after them.
    if (theirs.at_trailing_blanks()) theirs.next();
    if (!ours.next().empty() && !theirs.done()) theirs.next();
    offsets.push_back(start);
    offsets.resize(ours.offset(), theirs.offset());
  }
  offsets.push_back(found.size());
  return offsets;
}

std::string closest_lines(std::string_view text, std::string_view wanted) {
  constexpr std::size_t kMaxLines = 12;
  const std::vector<std::string_view> lines = split_lines(text);
  std::vector<BytePairs> sought;
  for (const std::string_view line : split_lines(trim(wanted))) {
    if (sought.size() < kMaxLines) sought.push_back(byte_pairs(line));
  }
  std::vector<float> scores(lines.size());  // For the window that starts at each line.
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (trim(lines[i]).empty()) continue;
    const BytePairs pairs = byte_pairs(lines[i]);
    for (std::size_t k = 0; k < sought.size() && k <= i; ++k) {
      scores[i - k] += static_cast<float>(similarity(pairs, sought[k]));
    }
  }
  const auto best = std::ranges::max_element(scores);
  if (best == scores.end() || *best < 0.1F) return "";
  const auto first = static_cast<std::size_t>(best - scores.begin());
  const std::size_t end = std::min(lines.size(), first + sought.size());
  std::string shown = end - first == 1
                          ? fmt::format("The closest is line {}:", end)
                          : fmt::format("The closest are lines {} to {}:", first + 1, end);
  for (std::size_t i = first; i < end; ++i) {
    shown += "\n" + abbreviate(lines[i].substr(0, lines[i].find_first_of("\r\n")), 300);
  }
  return shown;
}

}  // namespace tenon
