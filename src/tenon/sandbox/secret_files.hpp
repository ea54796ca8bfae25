#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "tenon/core/redactor.hpp"
#include "tenon/os/files.hpp"
#include "tenon/os/git_index.hpp"
#include "tenon/os/workspace.hpp"

namespace tenon {

/// Decides about the files that look like secrets. One is not hidden if git tracks it, if the agent
/// made it, or if it lies in a folder of dependencies. A command could arrange each of these, so a
/// file that was once hidden is recorded, and stays hidden. Thread-safe.
class SecretFiles {
 public:
  /// Whether one of the agent's calls was running at that time, in nanoseconds since 1970.
  using CallTimes = std::function<bool(std::int64_t time)>;

  SecretFiles(fs::path record, CallTimes was_in_call, std::shared_ptr<Redactor> redactor);

  /// Whatever the answer, the secret values in `first_bytes` are masked from now on.
  bool must_hide(const Workspace& tree, const InsidePath& path, std::string_view first_bytes);

  /// The user may save a `.env` while a long command runs. So from such a time, one counts as the
  /// agent's only if the command names it. Times are as in CallTimes.
  void add_long_command(std::int64_t started, std::int64_t ended, std::string command);

  /// For a file or a folder with a guarded name.
  bool is_tracked(const fs::path& path);
  bool was_in_call(std::int64_t time);

 private:
  struct Index {
    std::pair<std::uint64_t, std::int64_t> version;
    IndexedFiles files;
  };

  struct LongCommand {
    std::int64_t started;
    std::int64_t ended;
    std::string text;
  };

  const IndexedFile* index_entry(const fs::path& path);
  bool was_made_by_agent(const fs::path& path, const FileStatus& status) const;
  void read_record();
  void record(const std::string& key);

  std::mutex mutex_;
  fs::path record_path_;
  CallTimes was_in_call_;
  std::shared_ptr<Redactor> redactor_;
  std::vector<LongCommand> long_commands_;
  std::size_t record_bytes_ = 0;
  std::set<std::string, std::less<>> recorded_;  ///< Hashes of paths and of identities.
  std::map<fs::path, Index> indexes_;            ///< By work tree.
};

}  // namespace tenon
