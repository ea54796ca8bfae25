#include "tenon/providers/local/engine_choice.hpp"

#include <array>
#include <charconv>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/installation.hpp"

namespace tenon {
namespace {

struct EngineKind {
  std::string_view name;
  const char* program;
  const char* folder;
  const char* installer;  ///< In the bundle folder.
  const char* installer_variable;
  const char* advice;
};

constexpr auto kEngineKinds = std::to_array<EngineKind>({
    {kLlamaCpp, "llama-server", "llama.cpp", "install-llama-cpp", "TENON_LLAMA_CPP_INSTALLER",
     "llama.cpp: get it from https://github.com/ggml-org/llama.cpp/releases, Homebrew or your "
     "system's packages, and put `llama-server` on PATH."},
    {kOllama, "ollama", "ollama", "install-ollama", "TENON_ENGINE_INSTALLER",
     "Ollama: get it from https://ollama.com/download, Homebrew or conda-forge, and put `ollama` "
     "on PATH."},
});

/// Where an engine is kept, and the script that puts it there, if there is one.
struct EnginePlace {
  fs::path prefix;
  fs::path installer;

  fs::path program(const EngineKind& kind) const { return prefix / "bin" / kind.program; }
};

/// A checkout keeps engines in its build folder. An installation may be read-only, and an upgrade
/// replaces it, so its engines go in the user's folder.
EnginePlace place_of(const EngineKind& kind, const EngineSearch& search) {
  EnginePlace beside{libexec_folder() / kind.folder,
                     value_of(search.environment, kind.installer_variable)};
  if (!beside.installer.empty() || path_exists(beside.program(kind))) return beside;
  const fs::path bundled = bundle_folder() / kind.installer;
  return {search.folder / kind.folder, path_exists(bundled) ? bundled : fs::path()};
}

/// Each installer writes its lock file.
bool was_tried_today(const fs::path& prefix) {
  std::error_code never;
  const auto time = fs::last_write_time(prefix.string() + ".lock", never);
  return !never && fs::file_time_type::clock::now() - time < std::chrono::days(1);
}

class EngineFinder {
 public:
  /// With `has_other`, an installation that has failed is not tried at every start.
  EngineFinder(bool has_other, const EngineSearch& search, const EventSink& emit,
               const std::stop_token& stop)
      : has_other_(has_other), search_(search), emit_(emit), stop_(stop) {}

  std::optional<EngineProgram> on_path(const EngineKind& kind) {
    const std::optional<fs::path> path = find_program(kind.program, search_.environment);
    return path ? usable(kind, *path) : std::nullopt;
  }

  std::optional<EngineProgram> installed(const EngineKind& kind) {
    const EnginePlace place = place_of(kind, search_);
    const fs::path path = place.program(kind);
    if (!path_exists(path) && search_.may_install && !place.installer.empty() &&
        !(has_other_ && was_tried_today(place.prefix)))
      install(place.installer, place.prefix);
    return path_exists(path) ? usable(kind, path) : std::nullopt;
  }

  const std::vector<std::string>& problems() const { return problems_; }

 private:
  void install(const fs::path& installer, const fs::path& prefix) const {
    std::string line;
    const auto show = [&](std::string_view bytes) {
      for (const std::string_view piece : split_lines(bytes)) {
        line = tail_bytes(line.append(piece), 4000);
        if (!piece.ends_with('\n')) continue;
        if (!is_blank(line)) emit_(ProgressEvent{make_valid_utf8(trim(line))});
        line.clear();
      }
    };
    run_engine_tool({{fs::absolute(installer), prefix}, search_.environment}, std::chrono::hours(2),
                    show, stop_);
  }

  std::optional<EngineProgram> usable(const EngineKind& kind, const fs::path& path) {
    if (kind.name == kOllama) return EngineProgram{kind.name, path};
    std::string version;
    const ExitStatus status = run_engine_tool(
        {{path, "--version"}, engine_environment(search_.environment)}, std::chrono::minutes(1),
        [&](std::string_view bytes) { version = tail_bytes(version.append(bytes), 4000); }, stop_);
    const int build = llama_build_in(version);
    if (status.ok() && (build == 0 || build >= kLeastLlamaBuild))
      return EngineProgram{kind.name, path,
                           version.substr(std::min(version.find("version:"), version.size())),
                           build};
    problems_.push_back(
        status.ok() ? fmt::format("{} is build {} of llama.cpp, but tenon needs {} or later.",
                                  path.string(), build, kLeastLlamaBuild)
                    : fmt::format("{} does not run: {}", path.string(),
                                  make_valid_utf8(tail_bytes(trim(version), 300))));
    return std::nullopt;
  }

  bool has_other_;
  const EngineSearch& search_;
  const EventSink& emit_;
  const std::stop_token& stop_;
  std::vector<std::string> problems_;
};

}  // namespace

int llama_build_in(std::string_view version) {
  constexpr int kLeastReal = 100;  // A shallow clone counts its own few commits.
  for (const std::string_view mark : {"(build ", "version: b", "version: "}) {
    const std::size_t at = version.find(mark);
    if (at == std::string_view::npos) continue;
    int build = 0;
    std::from_chars(version.begin() + at + mark.size(), version.end(), build);
    return build < kLeastReal ? 0 : build;
  }
  return 0;
}

EngineProgram find_engine(std::string_view wanted, const EngineSearch& search,
                          const EventSink& emit, const std::stop_token& stop) {
  std::vector<EngineKind> kinds(kEngineKinds.begin(), kEngineKinds.end());
  std::erase_if(kinds,
                [&](const EngineKind& kind) { return wanted != "auto" && kind.name != wanted; });
  const bool has_other =
      kinds.size() > 1 && path_exists(place_of(kinds.back(), search).program(kinds.back()));
  EngineFinder finder(has_other, search, emit, stop);
  for (const auto look : {&EngineFinder::on_path, &EngineFinder::installed}) {
    for (const EngineKind& kind : kinds) {
      std::optional<EngineProgram> found = (finder.*look)(kind);
      if (!found) continue;
      for (const std::string& problem : finder.problems())
        emit(warning(fmt::format("{} It uses {} instead.", problem, found->path.string())));
      return std::move(*found);
    }
  }
  std::vector<std::string> lines = finder.problems();
  if (lines.empty() && !search.may_install && !place_of(kinds.front(), search).installer.empty())
    throw config_error(
        "The local model's engine is not installed yet. tenon installs it, without root, when you "
        "first use that model.");
  lines.emplace_back("This local model needs an engine that is not installed.");
  for (const EngineKind& kind : kinds) lines.push_back(std::string("  ") + kind.advice);
  throw Error(ErrorKind::config, join(lines, "\n"));
}

}  // namespace tenon
