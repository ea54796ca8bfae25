#include "tenon/app/check_files.hpp"

#include <algorithm>
#include <array>

#include "tenon/core/shell.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/files.hpp"
#include "tenon/tools/support/source_file.hpp"

namespace tenon {
namespace {

struct TestRunner {
  std::string_view programs;
  std::string_view files;            ///< They say what it runs.
  bool looks_in_subfolders = false;  ///< For the files of a package, or those nearest to a test.
};

constexpr auto kTestRunners = std::to_array<TestRunner>({
    {"make gmake", "GNUmakefile makefile Makefile"},
    {"just", "justfile Justfile .justfile"},
    {"rake", "Rakefile"},
    {"npm pnpm yarn bun", "package.json .npmrc", true},
    {"npm pnpm yarn bun jest vitest mocha", "jest.config.* vitest.config.* .mocharc.*", true},
    {"vitest", "vite.config.*", true},
    {"pytest py.test tox nox", "pytest.toml tox.ini noxfile.py setup.cfg pyproject.toml", true},
});

constexpr std::string_view kTestFolders = "test tests __tests__ __snapshots__ testdata";
constexpr std::string_view kTestNames =
    "test test_* test-* tests tests_* *_test *_tests *-test *_unittest *.test *.spec";
constexpr std::string_view kSpecNames = "*_spec.rb *_spec.lua *_spec.js *_spec.ts";
constexpr std::string_view kTestClasses = "*Test *Tests *TestCase Test[A-Z_]*";
constexpr std::string_view kOutputFolders =
    "dist out build _build build-* cmake-build-* target obj coverage htmlcov .next .nuxt .tox .nox";
/// Python and pytest load these wherever they find them.
constexpr std::string_view kLoadedUnasked = "conftest.py pytest.ini .pytest.ini sitecustomize.py";

bool matches_any(std::string_view patterns, std::string_view name) {
  return std::ranges::any_of(split(patterns, ' '), [&](std::string_view pattern) {
    return matches_glob(std::string(pattern), std::string(name));
  });
}

bool is_test_folder(const fs::path& name) {
  return matches_any(kTestFolders, ascii_lower(name.native()));
}

/// As in a shell, a wildcard stays within one name.
bool is_among(const std::set<std::string>& patterns, const fs::path& path) {
  const auto matches = [](const fs::path& pattern, const fs::path& name) {
    return pattern == name || matches_glob(pattern.native(), name.native());
  };
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return std::ranges::equal(fs::path(pattern), path, matches);
  });
}

/// The target of `>` is a result of the check, and no part of it.
std::string without_outputs(std::string_view command) {
  std::string kept;
  while (contains(command, ">")) {
    kept.append(command.substr(0, command.find('>'))).append(" ");
    command.remove_prefix(command.find('>'));
    command.remove_prefix(std::min(command.find_first_not_of(">& "), command.size()));
    command.remove_prefix(std::min(command.find_first_of(" ;&|)\n"), command.size()));
  }
  return kept.append(command);
}

}  // namespace

bool is_in_output_folder(const fs::path& inside) {
  for (const fs::path& folder : inside.parent_path()) {
    if (is_test_folder(folder)) return false;
    if (matches_any(kOutputFolders, folder.native())) return true;
  }
  return false;
}

bool is_test_file(const fs::path& inside) {
  const std::string stem = inside.stem();
  return std::ranges::any_of(inside.parent_path(), is_test_folder) ||
         matches_any(kSpecNames, inside.filename().native()) ||
         (is_source_file(inside) &&
          (matches_any(kTestNames, ascii_lower(stem)) || matches_any(kTestClasses, stem)));
}

CheckFiles::CheckFiles(const std::string& command, fs::path root) {
  for (const ShellWords& words : possible_commands(without_outputs(command)))
    read_part(words, root);
}

void CheckFiles::read_part(const std::vector<std::string>& words, fs::path& folder) {
  if (words.front() == "cd" && words.size() > 1) folder /= words.back();
  fs::path runner_folder = folder;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string& option = words[i - 1];
    if (matches_any("-C --directory --prefix --cwd", option)) runner_folder = folder / words[i];
    if (matches_any("--directory=* --prefix=* --cwd=*", words[i]))
      runner_folder = folder / words[i].substr(words[i].find('=') + 1);
    if (option == "-m") read_word(words[i] + ".py", folder);
    // A file in the current folder would be run in place of an installed test runner.
    if (option == "-m" && matches_any("pytest unittest doctest", words[i])) {
      runner_files_.insert((folder / (words[i] + ".py")).lexically_normal());
      runner_files_.insert((folder / words[i] / "__*__.py").lexically_normal());
    }
  }
  std::set<fs::path> folders = {runner_folder};
  for (const std::string& word : words) {
    read_word(word, folder);
    fs::path above = folder;
    for (const fs::path& name : fs::path(word)) folders.insert(above /= name);
  }
  for (const std::string& word : words) read_program(word, runner_folder, folders);
}

void CheckFiles::read_program(std::string_view word, const fs::path& folder,
                              const std::set<fs::path>& named_folders) {
  for (const TestRunner& runner : kTestRunners) {
    if (!matches_any(runner.programs, fs::path(word).filename().native())) continue;
    for (const std::string_view file : split(runner.files, ' ')) {
      runner_files_.insert((folder / file).lexically_normal());
      if (!runner.looks_in_subfolders) continue;
      runner_names_.emplace(file);
      for (const fs::path& other : named_folders)
        runner_files_.insert((other / file).lexically_normal());
    }
  }
}

void CheckFiles::add_script(const fs::path& path, std::string text) {
  if (text.starts_with("#!") && !contains(text.substr(0, text.find('\n')), "node"))
    scripts_with_shebang_.insert(path);
  std::ranges::replace_if(
      text,
      [](char c) {
        return contains("\t\r\n\"'`@;&|()", {&c, 1});
      },
      ' ');
  const std::vector<std::string_view> words = split(text, ' ');
  for (const std::string_view word : std::set(words.begin(), words.end()))
    read_program(word, path.parent_path(), {});
}

/// A word may be a path, `--option=path`, `path::test`, `path:line` or a Python module.
void CheckFiles::read_word(const std::string& word, const fs::path& folder) {
  const auto add = [&](const std::string& path) { add_named((folder / path).lexically_normal()); };
  add(word);
  std::string value = word.substr(word.find('=') + 1);
  for (const std::string_view here : {"$PWD/", "${PWD}/"}) value = replace_all(value, here, "");
  add(value.substr(0, value.find(':')));
  if (contains(word, ".") && !contains(word, "/")) add(replace_all(word, ".", "/") + ".py");
}

bool CheckFiles::must_not_change(const fs::path& top, const std::string& inside) const {
  const auto is_its_name = [name = fs::path(inside).filename()](const std::string& pattern) {
    return matches_glob(pattern, name);
  };
  return is_test_file(inside) || is_among(named_, top / inside) ||
         std::ranges::any_of(runner_names_, is_its_name) || must_not_appear(top / inside);
}

bool CheckFiles::is_handwritten_script(const fs::path& path) const {
  return scripts_with_shebang_.contains(path) ||
         (is_source_file(path) && !matches_any("*.js *.mjs *.cjs", path.filename().native()) &&
          is_among(named_, path));
}

bool CheckFiles::must_not_appear(const fs::path& path) const {
  return matches_any(kLoadedUnasked, path.filename().native()) || is_among(runner_files_, path);
}

}  // namespace tenon
