// What the model is told, beside the task.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tenon {

/// With `additions` at its end. Nothing else in it varies, so that providers keep it cached.
std::string system_prompt(const std::vector<std::string>& additions);

/// Goes with the first prompt.
std::string workspace_preamble(const std::filesystem::path& root);

/// In its place for a small model, which takes the workspace's name for a folder inside it, and
/// makes up the names of files that it has not been told.
std::string files_preamble(const std::string& overview);

}  // namespace tenon
