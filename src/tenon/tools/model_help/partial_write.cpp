#include <algorithm>
#include <map>
#include <set>

#include "tenon/core/text.hpp"
#include "tenon/tools/model_help/model_help.hpp"
#include "tenon/tools/model_help/source_outline.hpp"

namespace tenon {
namespace {

using PieceKind = SourcePiece::Kind;

bool is_same_line(const std::string& one, const std::string& other) {
  return trim(one) == trim(other);
}

std::set<std::string_view> trimmed_lines(SourceView lines) {
  std::set<std::string_view> trimmed = {""};
  for (const std::string& line : lines) trimmed.insert(trim(line));
  return trimmed;
}

void replace_lines(SourceLines& lines, std::size_t start, std::size_t end, SourceView fresh) {
  const auto first = lines.begin() + static_cast<std::ptrdiff_t>(start);
  lines.insert(lines.erase(first, lines.begin() + static_cast<std::ptrdiff_t>(end)), fresh.begin(),
               fresh.end());
}

void append_lines(SourceLines& lines, SourceView more) {
  lines.insert(lines.end(), more.begin(), more.end());
}

/// Moves the lines so that the first has this margin.
SourceLines at_margin(SourceView lines, std::string_view margin) {
  SourceLines moved(lines.begin(), lines.end());
  for (std::string& line : moved) {
    const std::string_view own = margin_of(lines.front());
    if (!is_blank(line) && line.starts_with(own)) line.replace(0, own.size(), margin);
  }
  return moved;
}

/// The new function at the old one's margin, and with its docstring if it has none itself.
SourceLines fitted(SourceView given, SourceView old) {
  SourceLines fresh = at_margin(given, margin_of(old.front()));
  if (docstring_size(fresh) == 0 && fresh[0].ends_with(':') &&
      margin_of(fresh[1]) == margin_of(old[1]))
    replace_lines(fresh, 1, 1, old.subspan(1, docstring_size(old)));
  return fresh;
}

/// The old comments stay, and so do the old decorators unless there are new ones.
SourceLines merged_lead(SourceView given, SourceView old) {
  const bool has_decorators = std::ranges::any_of(given, is_decorator);
  const std::set<std::string_view> repeated = trimmed_lines(given);
  SourceLines lead;
  std::ranges::copy_if(old, std::back_inserter(lead), [&](const std::string& line) {
    return !repeated.contains(trim(line)) && !(has_decorators && is_decorator(line));
  });
  const auto decorators = std::ranges::find_if(lead, is_decorator);
  lead.insert(decorators, given.begin(), given.end());
  return lead;
}

void add_import(SourceLines& file, const std::string& line) {
  const std::vector<SourcePiece> pieces = statements_of(file);
  const auto next = std::ranges::find_if(pieces, [&](const SourcePiece& piece) {
    const std::string& other = file[piece.header];
    return piece.kind != PieceKind::other || (is_import(other) && !contains(other, "__future__"));
  });
  const std::size_t place = next == pieces.end() ? 0 : next->lead;
  replace_lines(file, place, place, {&line, 1});
}

/// Puts the statements of `given` in their places in a file, or in the body of a class.
class Merger {
 public:
  Merger(SourceLines& file, SourceView given, PartialWrite& write, bool is_class)
      : file_(file), given_(given), write_(write), is_class_(is_class) {}

  /// False if a statement has no sure place. The file is then of no use.
  bool merge() {
    const auto is_placed = [this](const SourcePiece& piece) {
      return piece.kind == PieceKind::other ? place_statement(piece) : place_definition(piece);
    };
    if (!std::ranges::all_of(statements_of(given_), is_placed) || !add_the_rest()) return false;
    for (const std::string& line : imports_) add_import(file_, line);
    return true;
  }

 private:
  bool place_statement(const SourcePiece& piece) {
    const SourceView lines = piece.lines_in(given_);
    if (std::search(file_.begin(), file_.end(), lines.begin(), lines.end(), is_same_line) !=
        file_.end())
      return true;
    if (is_class_ || lines.size() > 1 || !is_import(lines.front())) return false;
    imports_.insert(imports_.begin(), lines.front());
    return true;
  }

  bool place_definition(const SourcePiece& piece) {
    std::vector<SourcePiece> namesakes = definitions_of(file_);
    std::erase_if(namesakes, [&](const SourcePiece& old) {
      return old.name != piece.name || old.kind != piece.kind;
    });
    const bool is_repeated = !given_names_.insert(piece.name).second;  // Such as a setter.
    if (!piece.has_sure_end || is_repeated || namesakes.size() > 1) return false;
    if (!namesakes.empty()) return replace(namesakes.front(), piece);
    new_pieces_.push_back(piece);
    if (latest_) add_new_pieces(*latest_, false);
    return true;
  }

  bool replace(SourcePiece old, const SourcePiece& piece) {
    const std::optional<SourceLines> definition = merged_definition(old, piece);
    if (!definition) return false;
    SourceLines lines = merged_lead(at_margin(piece.lead_in(given_), margin_of(file_[old.header])),
                                    old.lead_in(file_));
    const bool is_same =
        std::ranges::equal(lines, old.lead_in(file_)) &&
        (piece.kind == PieceKind::type ? definition->front() == file_[old.header]
                                       : std::ranges::equal(*definition, old.lines_in(file_)));
    if (!is_same) write_.replaced.push_back(piece.name);
    old.header = old.lead + lines.size();
    append_lines(lines, *definition);
    replace_lines(file_, old.lead, old.end, lines);
    old.end = old.lead + lines.size();
    add_new_pieces(old, true);
    return true;
  }

  std::optional<SourceLines> merged_definition(const SourcePiece& old, const SourcePiece& piece) {
    const SourceView before = old.lines_in(file_);
    const SourceView given = piece.lines_in(given_);
    if (!old.has_sure_end) return std::nullopt;
    if (piece.kind == PieceKind::function) return fitted(given, before);
    SourceLines body(before.begin() + 1, before.end());
    if (is_class_ || !Merger(body, given.subspan(1), write_, true).merge()) return std::nullopt;
    replace_lines(body, 0, 0, at_margin(given.first(1), margin_of(before.front())));
    return body;
  }

  /// Keeps the order in which they were given, since C needs a function before its use.
  void add_new_pieces(SourcePiece neighbour, bool goes_before) {
    const std::string margin(margin_of(file_[neighbour.header]));
    const SourceLines gap(margin.empty() && file_[neighbour.header].ends_with(':') ? 2 : 1);
    SourceLines lines;
    for (const SourcePiece& piece : std::exchange(new_pieces_, {})) {
      if (!goes_before) append_lines(lines, gap);
      append_lines(lines, at_margin(given_.subspan(piece.lead, piece.end - piece.lead), margin));
      if (goes_before) append_lines(lines, gap);
      write_.added.push_back(piece.name);
    }
    const std::size_t place = goes_before ? neighbour.lead : neighbour.end;
    replace_lines(file_, place, place, lines);
    neighbour.end += lines.size();
    if (goes_before) neighbour.header += lines.size();
    latest_ = std::move(neighbour);
  }

  /// For definitions that came with none of the file's. A lone method does not name its class.
  bool add_the_rest() {
    if (new_pieces_.empty()) return true;
    const std::string& header = given_[new_pieces_.front().header];
    if (!is_class_ && (!margin_of(header).empty() || contains(header, "(self"))) return false;
    std::vector<SourcePiece> pieces = statements_of(file_);
    std::erase_if(pieces, [](const SourcePiece& piece) { return piece.kind == PieceKind::other; });
    if (pieces.empty() || !pieces.back().has_sure_end) return false;
    add_new_pieces(pieces.back(), false);
    return true;
  }

  SourceLines& file_;
  SourceView given_;
  PartialWrite& write_;
  bool is_class_;
  std::optional<SourcePiece> latest_;    ///< In the file: what was placed last.
  std::vector<SourcePiece> new_pieces_;  ///< In `given_`: they wait for a neighbour.
  std::set<std::string> given_names_;
  SourceLines imports_;
};

struct MissingFunctions {
  std::vector<std::string> dropped;
  bool has_renamed = false;
};

/// A function counts as renamed if a new one has come, and most of its body is still there.
MissingFunctions missing_functions(SourceView file, SourceView given) {
  std::map<std::string, int> spare;
  for (const SourcePiece& piece : definitions_of(given))
    spare[piece.name] += piece.kind == PieceKind::function ? 1 : 0;
  std::vector<SourcePiece> missing;
  for (const SourcePiece& piece : definitions_of(file)) {
    if (piece.kind == PieceKind::function && spare[piece.name]-- <= 0) missing.push_back(piece);
  }
  auto new_names = std::ranges::count_if(spare, [](const auto& name) { return name.second > 0; });
  const std::set<std::string_view> kept = trimmed_lines(given);
  MissingFunctions result;
  for (const SourcePiece& piece : missing) {
    const SourceView lines = piece.lines_in(file);
    std::set<std::string_view> body = trimmed_lines(lines.subspan(1 + docstring_size(lines)));
    std::erase_if(body, [](std::string_view line) { return line.size() < 4; });
    const auto is_kept = [&](std::string_view line) { return kept.contains(line); };
    if (2 * std::ranges::count_if(body, is_kept) > std::ssize(body) && new_names-- > 0)
      result.has_renamed = true;
    else
      result.dropped.push_back(piece.name);
  }
  return result;
}

}  // namespace

std::optional<PartialWrite> as_partial_write(std::string_view text, std::string_view content) {
  constexpr std::size_t kMaxGivenLines = 1000;
  constexpr std::size_t kMaxFileLines = 50'000;
  const SourceLines given = source_lines(content);
  SourceLines file = source_lines(text);
  if (given.size() > kMaxGivenLines || file.size() > kMaxFileLines ||
      definitions_of(given).empty() || missing_functions(file, given).has_renamed)
    return std::nullopt;
  PartialWrite write;
  // The merge must place every given line, and keep something that was not given.
  if (!Merger(file, given, write, false).merge() ||
      std::ranges::includes(trimmed_lines(given), trimmed_lines(file)))
    return std::nullopt;
  if (!std::ranges::includes(trimmed_lines(file), trimmed_lines(given))) return std::nullopt;
  write.text = join(file, "\n") + std::string(text.substr(text.find_last_not_of('\n') + 1));
  return write;
}

std::vector<std::string> dropped_functions(std::string_view text, std::string_view content) {
  return missing_functions(source_lines(text), source_lines(content)).dropped;
}

bool is_short_code(std::string_view text) {
  constexpr std::size_t kMaxBytes = 2500;
  if (text.size() > kMaxBytes) return false;
  const SourceLines lines = source_lines(text);
  return std::ranges::count(definitions_of(lines), PieceKind::function, &SourcePiece::kind) > 0;
}

}  // namespace tenon
