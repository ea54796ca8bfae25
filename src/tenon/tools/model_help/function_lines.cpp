#include "tenon/tools/model_help/function_lines.hpp"

#include "tenon/tools/model_help/source_outline.hpp"
#include "tenon/tools/support/source_file.hpp"
#include "tenon/tools/support/text_file.hpp"

namespace tenon {

std::vector<FunctionLines> functions_in(const ToolEnvironment& env, const std::string& path) {
  constexpr std::size_t kMaxBytes = 1'000'000;
  if (!is_source_file(path)) return {};
  SourceLines lines;
  try {
    const Fd file = env.areas.for_reading(path).open_file();
    if (status_of(file.get()).size > kMaxBytes) return {};
    lines = source_lines(with_lf(TextFile::load(file.get(), path, env.encoding_for({})).text));
  } catch (const std::runtime_error&) {  // A call that reads it reports the reason.
    return {};
  }
  std::vector<FunctionLines> functions;
  for (const SourcePiece& piece : definitions_of(lines)) {
    if (piece.kind == SourcePiece::Kind::function && piece.has_sure_end)
      functions.push_back({piece.name, piece.lead + 1, piece.end - piece.lead});
  }
  return functions;
}

}  // namespace tenon
