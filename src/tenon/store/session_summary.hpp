#pragma once

#include "tenon/core/json.hpp"
#include "tenon/core/recording.hpp"
#include "tenon/os/files.hpp"

namespace tenon {

/// Summarises session files without reading them whole. The last record of a finished task has
/// what is needed. For other files, the summaries are cached. Not thread-safe.
class SessionSummaries {
 public:
  explicit SessionSummaries(const fs::path& sessions_folder)
      : cache_file_(sessions_folder / "summaries") {}

  /// Throws Error.
  SessionSummary of(const fs::path& session);

  /// Stores the summaries that were used, if any is new.
  void save() const;

 private:
  Json cached(const std::string& key, const std::function<Json()>& compute);

  fs::path cache_file_;
  std::optional<std::map<std::string, Json>> cached_;  ///< By the file's name, size and time.
  std::string used_;
  bool has_new_ = false;
};

/// Whether a tenon has it open. Throws std::system_error.
bool is_session_in_use(const fs::path& session);

/// "" if the file can't be read.
std::string workspace_of_session(const fs::path& session);

}  // namespace tenon
