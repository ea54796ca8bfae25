#include "tenon/mcp/launchers.hpp"

#include <algorithm>
#include <array>

namespace tenon::mcp {

const Launcher* find_launcher(std::string_view program) {
  static const std::vector<Launcher> kLaunchers = {
      {Launcher::Kind::python, {"python", "pypy"}},
      {Launcher::Kind::node, {"node", "nodejs"}, {"node_modules", "package.json"}},
      {Launcher::Kind::shell,
       {"sh", "bash", "dash", "zsh", "fish", "env", "timeout", "nohup", "nice", "stdbuf", "sudo"}},
      {Launcher::Kind::interpreter,
       {"ruby", "perl", "php", "lua", "luajit", "Rscript", "julia", "java", "pwsh"}},
      {Launcher::Kind::runner,
       {"npx", "npm", "pnpm", "pnpx", "yarn", "bun", "bunx", "deno", "tsx", "ts-node", "corepack"},
       {"node_modules", "package.json", ".npmrc", ".yarnrc", ".yarnrc.yml", ".yarn",
        ".pnpmfile.cjs", "pnpm-workspace.yaml", "bunfig.toml", "deno.json", "deno.jsonc",
        "tsconfig.json", ".env"}},
      {Launcher::Kind::runner,
       {"uv", "uvx", "pipx", "poetry", "pdm", "pipenv", "hatch", "pixi", "conda", "mamba",
        "micromamba", "fastmcp", "uvicorn"},
       {".venv", "pyproject.toml", "uv.toml", "uv.lock", "setup.py", "poetry.toml", "Pipfile",
        "pixi.toml", ".python-version", ".env"}},
      {Launcher::Kind::runner,
       {"go", "cargo", "dotnet", "mvn", "gradle", "bundle", "composer", "mix", "make", "just",
        "task", "nix", "direnv", "mise", "asdf", "docker-compose"},
       {"go.mod",
        "go.work",
        "Cargo.toml",
        ".cargo",
        "rust-toolchain.toml",
        "pom.xml",
        ".mvn",
        "Gemfile",
        "composer.json",
        "Makefile",
        "makefile",
        "GNUmakefile",
        "justfile",
        "Taskfile.yml",
        "flake.nix",
        ".envrc",
        "mise.toml",
        ".mise.toml",
        ".tool-versions",
        "compose.yaml",
        "docker-compose.yml"},
       true}};
  std::string_view name = program.substr(program.rfind('/') + 1);
  name = name.substr(0, name.find_last_not_of("0123456789.") + 1);
  const auto found = std::ranges::find_if(kLaunchers, [&](const Launcher& launcher) {
    return std::ranges::count(launcher.names, name) > 0;
  });
  return found == kLaunchers.end() ? nullptr : &*found;
}

std::span<const std::string_view> code_extensions() {
  static constexpr auto kExtensions = std::to_array<std::string_view>(
      {".py",     ".pyc",   ".pyz",  ".pth", ".whl",  ".so",     ".js",   ".mjs", ".cjs",
       ".jsx",    ".ts",    ".mts",  ".cts", ".tsx",  ".node",   ".wasm", ".sh",  ".bash",
       ".rb",     ".pl",    ".pm",   ".php", ".phar", ".lua",    ".R",    ".jl",  ".ps1",
       ".jar",    ".class", ".java", ".kt",  ".kts",  ".gradle", ".go",   ".rs",  ".cs",
       ".csproj", ".dll",   ".ex",   ".exs", ".mk",   ".nix"});
  return kExtensions;
}

bool has_code_extension(std::string_view name) {
  return std::ranges::any_of(code_extensions(),
                             [&](auto ending) { return name.ends_with(ending); });
}

std::vector<std::string_view> words_in(std::string_view text) {
  constexpr std::string_view kBreaks = " \t\r\n\"'`()[]{}<>,;:=&|$*!#\\";
  std::vector<std::string_view> words;
  for (auto at = text.find_first_not_of(kBreaks); at != std::string_view::npos;
       at = text.find_first_not_of(kBreaks, at + words.back().size()))
    words.push_back(text.substr(at, text.find_first_of(kBreaks, at) - at));
  return words;
}

}  // namespace tenon::mcp
