#pragma once

#include <filesystem>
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

  /// What the command's words would name, whether or not it exists. They may have wildcards.
  const std::vector<std::string>& named() const { return named_; }
  void add_named(const std::filesystem::path& path) { named_.push_back(path); }

 private:
  void read_part(const std::vector<std::string>& words, std::filesystem::path& folder);
  void read_word(const std::string& word, const std::filesystem::path& folder);

  std::vector<std::string> named_;
  std::vector<std::string> runner_files_;
};

/// By its extension or name: a program's source, or a script.
bool is_source_file(const std::filesystem::path& path);

/// By its name or its folder. The path is relative.
bool is_test_file(const std::filesystem::path& inside);

}  // namespace tenon
