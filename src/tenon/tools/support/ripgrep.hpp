#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tenon/core/tool.hpp"
#include "tenon/tools/toolbox.hpp"

namespace tenon {

struct RipgrepJob {
  static constexpr std::chrono::seconds kMaxTime{120};

  std::vector<std::string> options;
  std::string path;  ///< As the model gave it.
  bool with_lines;   ///< Whether a line of text follows each path in the output.
};

/// `line` is empty unless the job has lines. Returns false when it wants no more.
using RipgrepSink = std::function<bool(std::string_view path, std::string_view line)>;

/// Runs ripgrep in the workspace, on hidden files too, but not on `.git` or on what ignore files
/// list. Returns a notice if the results may lack something, else "". Throws ToolError.
std::string run_ripgrep(Toolbox& toolbox, const RipgrepJob& job, const Context& context,
                        const RipgrepSink& sink);

/// The option for a glob, which may match at any depth.
std::string glob_option(const std::string& glob);

inline constexpr std::string_view kIgnoredFilesHint =
    "What .gitignore lists is skipped unless it is given as `path`.";

}  // namespace tenon
