#include "tenon/app/new_tool.hpp"

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/workspace.hpp"
#include "tenon/settings/trust.hpp"
#include "tenon/tools/user/load_tools.hpp"

namespace tenon {

fs::path write_new_tool(const Configuration& config, const Registry& registry,
                        const std::string& name) {
  const bool is_python = !name.ends_with(".sh");
  const std::string stem =
      name.ends_with(".py") || !is_python ? name.substr(0, name.size() - 3) : name;
  if (!is_valid_tool_name(stem) || std::isalpha(stem.front()) == 0 ||
      (is_python && contains(stem, "-"))) {
    throw config_error("A tool's name is a letter, then up to 63 letters, digits and _.");
  }
  // Python's keywords, and the names that the template itself uses.
  constexpr std::string_view kReserved =
      " and as assert async await break class continue def del elif else except finally for from "
      "global if import in is lambda nonlocal not or pass raise return try while with yield None "
      "True False open sorted len ";
  if (is_python && contains(kReserved, " " + stem + " ")) {
    throw config_error("Python has its own use for \"{}\". Choose another name.", stem);
  }
  const std::string file = "tools/" + stem + (is_python ? ".py" : ".sh");
  TrustSubject folder = TrustSubject::read_folder(config.settings.workspace / ".tenon");
  if (registry.find(stem) != nullptr || folder.files.contains(file)) {
    throw config_error("There is already a tool named \"{}\". Choose another name.", stem);
  }
  const TrustStore store(config.folders.state);
  const bool was_trusted = folder.files.empty() || store.trusts(folder);
  folder.files[file] = tool_template(stem, is_python);

  const Workspace workspace(config.settings.workspace);
  const InsidePath path = workspace.resolve(".tenon/" + file);
  const Fd parent = workspace.make_folders(path.parent());
  const Fd written =
      create_file(fs::path(proc_path(parent)) / path.name(), is_python ? 0666 : 0777);
  write_all(written.get(), folder.files[file], path.text);
  if (was_trusted) store.remember(folder);
  return folder.path / file;
}

}  // namespace tenon
