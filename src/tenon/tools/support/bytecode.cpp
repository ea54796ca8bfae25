#include "tenon/tools/support/bytecode.hpp"

#include "tenon/os/entry_editor.hpp"

namespace tenon {

void remove_bytecode_of(const std::vector<fs::path>& sources, const Areas& areas) {
  for (const fs::path& source : sources) {
    if (source.extension() != ".py") continue;
    try {
      const Place cache = areas.for_writing((source.parent_path() / "__pycache__").native());
      cache.tree().list(cache.path, [&](std::string_view name, FileKind /*kind*/) {
        if (name.starts_with(source.stem().native() + ".") && name.ends_with(".pyc"))
          EntryEditor(cache.tree(), cache.path / name).remove_file();
      });
    } catch (const std::runtime_error&) {  // There is none.
    }
  }
}

}  // namespace tenon
