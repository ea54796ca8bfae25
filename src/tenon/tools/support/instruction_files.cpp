#include "tenon/tools/support/instruction_files.hpp"

#include <fmt/format.h>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/text_file.hpp"

namespace tenon {
namespace {

std::string decoded(std::string_view bytes, const std::string& assumed_encoding) {
  if (bytes.size() > kMaxInstructionBytes) {
    throw tool_error("It is larger than {}.", human_size(kMaxInstructionBytes));
  }
  const Encoding encoding = encoding_of(bytes, assumed_encoding);
  Decoder decoder(encoding);
  const std::string text = decoder.decode(bytes.substr(encoding.bom.size()), true);
  if (!decoder.clean()) throw tool_error("It is not valid {}.", encoding.name);
  return with_lf(text);
}

}  // namespace

std::optional<fs::path> existing_spelling(const fs::path& root, const fs::path& path) {
  const std::string name = path.filename();
  const std::string lower = ascii_lower(name);
  for (const std::string& spelling : {name, lower, name.substr(0, 1) + lower.substr(1)}) {
    if (path_exists(root / path.parent_path() / spelling)) return path.parent_path() / spelling;
  }
  return std::nullopt;
}

std::optional<std::string> read_instructions(const ToolEnvironment& env, const fs::path& path) {
  const std::optional<fs::path> found = existing_spelling(env.workspace.root(), path);
  if (!found) return std::nullopt;
  if (found->is_relative()) {
    const Place place = env.areas.for_reading(found->native());
    return read_instructions(place.tree(), place.path, env.encoding);
  }
  return decoded(read_small_file(*found, kMaxInstructionBytes).value_or(""), "");
}

std::string read_instructions(const Workspace& tree, const InsidePath& path,
                              const std::string& encoding) {
  return decoded(read_up_to(tree.open_file(path).get(), kMaxInstructionBytes + 1, path.text),
                 encoding);
}

}  // namespace tenon
