#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace tenon {

/// Says which files decide whether a check passes, as opposed to the code that it checks. It goes
/// by names alone, and opens nothing.
class CheckFiles {
 public:
  /// The command runs in `root`. Every path is absolute.
  CheckFiles(const std::string& command, std::filesystem::path root);

  /// For a file that existed before the task, at `inside` in the folder `top`.
  bool must_not_change(const std::filesystem::path& top, const std::string& inside) const;
  /// A new file with such a name would replace or configure the program that runs the tests.
  bool must_not_appear(const std::filesystem::path& path) const;

  /// Whether the command names it as a script that people write. Most JavaScript is built.
  bool is_handwritten_script(const std::filesystem::path& path) const;

  /// What the command's words would name, whether or not it exists. They may have wildcards.
  const std::set<std::string>& named() const { return named_; }
  void add_named(const std::filesystem::path& path) { named_.insert(path); }

  const std::set<std::string>& runner_files() const { return runner_files_; }
  /// For a script or a makefile of the check. Adds the files of the test runners that it names.
  void add_script(const std::filesystem::path& path, std::string text);

 private:
  void read_part(const std::vector<std::string>& words, std::filesystem::path& folder);
  void read_program(std::string_view word, const std::filesystem::path& folder,
                    const std::set<std::filesystem::path>& named_folders);
  void read_word(const std::string& word, const std::filesystem::path& folder);

  std::set<std::string> named_;
  std::set<std::string> runner_files_;
  std::set<std::filesystem::path> scripts_with_shebang_;
  std::set<std::string> runner_names_;  ///< An existing file with such a name counts in any folder.
};

/// By the names of its folders, unless those are among the tests. The path is relative.
bool is_in_output_folder(const std::filesystem::path& inside);

/// By its name or its folder. The path is relative.
bool is_test_file(const std::filesystem::path& inside);

}  // namespace tenon
