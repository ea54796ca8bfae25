#include "tenon/os/name_spelling.hpp"

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

std::string real_entry_name(const Workspace& tree, const InsidePath& folder,
                            std::string_view name) {
  if (!has_other_spellings(name) || tree.status(folder / name)) return std::string(name);
  const std::string wanted = visible_form(name);
  std::vector<std::string> matches;
  tree.list(folder, [&](std::string_view entry, FileKind) {
    if (has_other_spellings(entry) && visible_form(entry) == wanted) matches.emplace_back(entry);
  });
  return matches.size() == 1 ? matches.front() : std::string(name);
}

}  // namespace

bool has_other_spellings(std::string_view path) { return contains(path, " ") || !is_ascii(path); }

std::string with_real_spelling(const Workspace& tree, const InsidePath& path) {
  InsidePath real{"."};
  bool is_in_folder = true;
  for (const std::string_view part : split(path.text, '/')) {
    real = real / (is_in_folder ? real_entry_name(tree, real, part) : std::string(part));
    const std::optional<FileStatus> status = is_in_folder ? tree.status(real) : std::nullopt;
    is_in_folder = status && status->is_folder();
  }
  return real.text;
}

}  // namespace tenon
