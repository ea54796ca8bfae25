#include "tenon/tools/support/instruction_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "tenon/core/error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/text_file.hpp"

namespace tenon {
namespace {

/// Of the usual spellings of a name, the one that exists.
std::optional<fs::path> as_spelt(const fs::path& root, const fs::path& path) {
  const std::string name = path.filename();
  const std::string lower = ascii_lower(name);
  for (const std::string& spelling : {name, lower, name.substr(0, 1) + lower.substr(1)}) {
    std::error_code missing;
    if (fs::exists(root / path.parent_path() / spelling, missing))
      return path.parent_path() / spelling;
  }
  return std::nullopt;
}

std::string unquoted_yaml(std::string value) {
  if (value.size() < 2 || value.front() != value.back()) return value;
  if (const auto json = try_parse_json(value); json && json->is_string()) return *json;
  return value.front() == '\'' || value.front() == '"' ? value.substr(1, value.size() - 2) : value;
}

}  // namespace

std::optional<std::string> read_instructions(const Toolbox& toolbox, const fs::path& path) {
  const std::optional<fs::path> found = as_spelt(toolbox.workspace.root(), path);
  if (!found) return std::nullopt;
  const std::string bytes =
      found->is_absolute()
          ? read_small_file(*found, kMaxInstructionBytes).value_or("")
          : read_up_to(
                toolbox.workspace.open_file(toolbox.paths.for_reading(found->native()), O_RDONLY)
                    .get(),
                kMaxInstructionBytes + 1, found->native());
  if (bytes.size() > kMaxInstructionBytes) {
    throw ToolError(fmt::format("It is larger than {}.", human_size(kMaxInstructionBytes)));
  }
  const Encoding encoding = encoding_of(bytes, found->is_absolute() ? "" : toolbox.encoding);
  Decoder decoder(encoding);
  const std::string text =
      decoder.decode(std::string_view(bytes).substr(encoding.bom.size()), true);
  if (!decoder.clean()) throw ToolError(fmt::format("It is not valid {}.", encoding.name));
  return with_lf(text);
}

std::string front_matter_value(std::string_view text, std::string_view key) {
  const std::vector<std::string_view> lines = split(trim(text), '\n');
  if (trim(lines.front()) != "---") return "";
  std::vector<std::string_view> parts;
  bool is_inside = false;
  for (const std::string_view line : std::span(lines).subspan(1)) {
    if (trim(line) == "---") break;
    std::string_view part = trim(line);
    if (!line.starts_with(' ') && !line.starts_with('\t') && !part.empty()) {
      const std::size_t colon = std::min(line.find(':'), line.size() - 1);
      is_inside = ascii_lower(trim(line.substr(0, colon))) == key;
      part = trim(line.substr(colon + 1));
      if (part.size() <= 2 && (part.starts_with('>') || part.starts_with('|'))) continue;
    }
    if (is_inside && !part.empty()) parts.push_back(part);
  }
  return unquoted_yaml(fmt::to_string(fmt::join(parts, " ")));
}

}  // namespace tenon
