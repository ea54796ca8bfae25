#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tenon/core/tool.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon {

struct RipgrepJob {
  static constexpr std::chrono::seconds kMaxTime{120};

  std::string path;                      ///< As the model gave it.
  std::string glob = {};                 ///< Empty for every file.
  std::vector<std::string> search = {};  ///< The options of a search; empty to list the files.
};

/// `line` is empty unless the job is a search. Returns false when it wants no more.
using RipgrepSink = std::function<bool(std::string_view path, std::string_view line)>;

/// Runs ripgrep, on hidden files too, but not on `.git` or on what ignore files
/// list. Returns a notice if the results may lack something, else "". Throws ToolError.
std::string run_ripgrep(ToolEnvironment& env, const RipgrepJob& job, const Context& context,
                        const RipgrepSink& sink);

/// For a result that is empty: a space and a sentence, if the workspace has an ignore file.
std::string_view ignored_files_hint(const ToolEnvironment& env);

}  // namespace tenon
