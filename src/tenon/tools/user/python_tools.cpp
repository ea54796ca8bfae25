#include "tenon/tools/user/python_tools.hpp"

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/sha256.hpp"

namespace tenon {
namespace {

constexpr const char* kDescriber =
#include "describe_tools.py.inc"
    ;
constexpr const char* kCaller =
#include "call_tool.py.inc"
    ;

constexpr const char* kNoPython = "Python tools need python3 (3.9 or later), which is not on PATH.";

/// A list with one description for each source. Throws ToolError.
Json run_describer(const fs::path& python, const Json& sources, const ToolEnvironment& env,
                   const std::stop_token& stop) {
  constexpr std::chrono::seconds kMaxTime{60};
  const Fd input = memory_file(to_text(sources));
  const Fd output = memory_file();
  const Fd errors = memory_file();
  // -I and -S keep the workspace and any installed package out of it.
  const Process process(
      {.argv = {python, "-I", "-S", "-c", kDescriber},
       .environment = without_workspace_programs(env.sandbox.environment(), env.workspace.root()),
       .fds = {input.get(), output.get(), errors.get()}});
  wait_readable({process.exit_fd()}, Clock::now() + kMaxTime, stop);
  Json described = json_or_null(read_from_start(output.get(), SIZE_MAX));
  if (described.is_array() && described.size() == sources.size()) return described;
  throw tool_error("{} (3.9 or later is needed) could not read it: {}", python.string(),
                   tail_bytes(trim(read_from_start(errors.get(), 100'000)), 300));
}

std::size_t line_in(const Json& item) {
  return static_cast<std::size_t>(integer_member(item, "line"));
}

FileTools tools_in(const std::string& file, const Json& description) {
  FileTools found;
  for (const Json& problem : array_member(description, "problems")) {
    found.errors.emplace_back(line_in(problem), string_member(problem, "message"));
  }
  UserTool tool{.spec = {}, .file = file, .is_function = true};
  try {
    for (const auto& [key, setting] : member(description, "settings").items()) {
      apply_setting(tool, key, member(setting, "value"), line_in(setting));
    }
  } catch (const ToolFileError& error) {
    return {{}, {error}};
  }
  for (const Json& function : array_member(description, "tools")) {
    tool.spec = {string_member(function, "name"), string_member(function, "description"),
                 member(function, "parameters")};
    tool.line = line_in(function);
    found.tools.push_back(tool);
  }
  return found;
}

/// Entries are named by all that decides their content, so none is ever out of date.
class DescriptionCache {
 public:
  DescriptionCache(fs::path folder, const fs::path& python) : folder_(std::move(folder)) {
    salt_ = real_path(python).string() + kDescriber;
  }

  std::optional<Json> find(const std::string& source) const {
    try {
      return try_parse_json(read_small_file(entry(source)).value_or(""));
    } catch (const std::runtime_error&) {
      return std::nullopt;
    }
  }

  void keep(const std::string& source, const Json& description) const {
    try {
      write_private_file(entry(source), to_text(description));
    } catch (const std::runtime_error&) {  // The next start is merely slower.
    }
  }

 private:
  fs::path entry(const std::string& source) const {
    return folder_ / (sha256(salt_ + source) + ".json");
  }

  fs::path folder_;
  std::string salt_;
};

}  // namespace

std::map<std::string, FileTools> describe_python(const std::map<std::string, std::string>& sources,
                                                 const ToolEnvironment& env, const fs::path& cache,
                                                 const std::stop_token& stop) {
  if (sources.empty()) return {};
  const std::optional<fs::path> python = env.sandbox.find_own_program("python3");
  const DescriptionCache known(cache, python.value_or(""));
  std::map<std::string, FileTools> found;
  std::vector<std::string> unknown;
  Json texts = Json::array();
  for (const auto& [file, source] : sources) {
    if (const std::optional<Json> description = known.find(source)) {
      found[file] = tools_in(file, *description);
    } else {
      unknown.push_back(file);
      texts.push_back(source);
    }
  }
  if (unknown.empty()) return found;
  try {
    if (!python) throw ToolError(kNoPython);
    const Json described = run_describer(*python, texts, env, stop);
    for (std::size_t i = 0; i < unknown.size(); ++i) {
      known.keep(sources.at(unknown[i]), described[i]);
      found[unknown[i]] = tools_in(unknown[i], described[i]);
    }
  } catch (const ToolError& error) {
    for (const std::string& file : unknown) found[file].errors.emplace_back(1, error.what());
  }
  return found;
}

std::vector<std::string> python_call(const ToolEnvironment& env, const fs::path& file,
                                     const std::string& function, bool loads_workspace_code) {
  std::optional<fs::path> python = env.sandbox.find_own_program("python3");
  for (const std::string& name : {value_of(env.sandbox.environment(), "VIRTUAL_ENV"),
                                  std::string(".venv"), std::string("venv")}) {
    const fs::path folder = env.workspace.root() / name;
    if (loads_workspace_code && is_beneath(folder, env.workspace.root()) &&
        path_exists(folder / "pyvenv.cfg") && path_exists(folder / "bin/python")) {
      python = folder / "bin/python";
      break;
    }
  }
  if (!python) throw ToolError(kNoPython);
  return {*python, "-B",     "-X",
          "utf8",  "-c",     kCaller,
          file,    function, loads_workspace_code ? env.workspace.root().string() : ""};
}

}  // namespace tenon
