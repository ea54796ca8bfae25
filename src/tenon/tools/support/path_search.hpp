#pragma once

#include "tenon/tools/support/nearby_files.hpp"

namespace tenon {

/// The workspace's files with `part` anywhere in their path, in any letter case. Those with it in
/// their name come first, and then shorter paths. It skips what ignore files list, and returns the
/// best 40 of what it has found within a second. Like a tool that reads, it may run on any thread.
std::vector<std::string> paths_containing(ToolEnvironment& env, const std::string& part,
                                          const MayShow& may_show);

}  // namespace tenon
