#pragma once

#include <map>
#include <set>

#include "tenon/core/interceptor.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon {

/// Finds the files that tell an agent how to work: in each folder `AGENTS.md`, or else `CLAUDE.md`,
/// and the files that those import with `@path`. No text is given twice. A file of the project can
/// bring in only what a tool could read. Errors become warnings. Borrows the environment. Not
/// thread-safe.
class ProjectInstructions {
 public:
  static constexpr int kMaxImportDepth = 4;
  // These two limits are for one prompt or one result.
  static constexpr std::size_t kMaxFiles = 100;
  static constexpr std::size_t kMaxBytes = 1'000'000;

  /// Whether the main agent still has that text in its context.
  using IsInContext = std::function<bool(const std::string& text)>;

  explicit ProjectInstructions(const ToolEnvironment& env) : env_(env) {}

  /// For the system prompt: the first of `users_files` that exists, and then those from the top of
  /// the repository down to the workspace.
  std::string load(const std::vector<fs::path>& users_files);

  /// Adds those of a subfolder to the first result that touches it, and again if a compaction has
  /// removed that result. Borrows this.
  Interceptor interceptor(IsInContext is_in_context);

  /// The names of the files that have been given.
  const std::vector<std::string>& names() const { return names_; }

 private:
  struct File {
    std::string name;
    std::string text;
    bool is_users = false;
  };
  using Files = std::vector<File>;

  std::optional<File> read(const fs::path& path, bool is_users) const;
  void collect(const fs::path& path, bool is_users, int depth, Files& files);
  void collect_folder(const fs::path& folder, Files& files);
  std::set<fs::path> folders_touched_by(const Action& action) const;
  void add_nested(const Call& call, ToolResult& result, const IsInContext& is_in_context);
  void note_given(const File& file);
  void warn_once(const std::string& message);

  const ToolEnvironment& env_;
  std::vector<std::string> names_;
  std::set<std::string> in_system_prompt_;
  std::map<std::string, std::set<std::string>>
      given_to_sub_agent_;  ///< By the call that started it.
  std::set<std::string> warnings_;
};

}  // namespace tenon
