#include "tenon/tools/support/source_file.hpp"

#include "tenon/core/text.hpp"

namespace tenon {

bool is_source_file(const std::filesystem::path& path) {
  constexpr std::string_view kExtensions =
      " .py .sh .bash .bats .js .jsx .mjs .cjs .ts .tsx .mts .rb .go .rs .c .cc .cpp .cxx .h .hpp "
      ".java .kt .scala .cs .php .pl .lua .swift .dart .ex .exs .hs .r .jl .zig ";
  const std::filesystem::path name = ascii_lower(path.filename().native());
  return contains(kExtensions, " " + name.extension().native() + " ") ||
         name.native().ends_with("makefile");
}

}  // namespace tenon
