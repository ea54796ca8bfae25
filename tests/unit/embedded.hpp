#pragma once

#include "tenon/os/files.hpp"
#include "tenon/tenon.hpp"

namespace tenon::test {

/// A home, a workspace and a scripted model.
class Embedded {
 public:
  Embedded() { fs::create_directory(workspace()); }

  fs::path workspace() const { return home_.path() / "work"; }
  std::string read(const char* name) const {
    return read_small_file(workspace() / name).value_or("missing");
  }

  AssistantOptions options(const std::string& mode) const {
    return {.settings = {{"workspace", workspace()}, {"mode", mode}},
            .provider = model,
            .environment = {{{"HOME", home_.path()}, {"PATH", "/usr/bin:/bin"}}}};
  }

  std::shared_ptr<ScriptedProvider> model = std::make_shared<ScriptedProvider>();

 private:
  TemporaryFolder home_{fs::temp_directory_path() / "tenon-embedded-"};
};

}  // namespace tenon::test
