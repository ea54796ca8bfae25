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

/// The alternative for a small model, which mistakes the workspace's name for a subfolder, and
/// invents file names that it has not been told.
std::string files_preamble(const std::string& overview);

}  // namespace tenon
