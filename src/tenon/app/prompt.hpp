// What the model is told, beside the task.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tenon/core/model_profile.hpp"

namespace tenon {

/// With `additions` at its end. Nothing else in it varies, so that providers keep it cached.
std::string system_prompt(const ModelProfile& profile, const std::vector<std::string>& additions);

/// The folders besides the workspace that can be used, each after its role, such as "Repository".
using OtherFolders = std::vector<std::pair<std::string, std::filesystem::path>>;

/// Goes with the first prompt.
std::string workspace_preamble(const std::filesystem::path& root, const OtherFolders& folders);

/// A small model gets only this. It mistakes the workspace's name for a subfolder, and
/// invents file names that it has not been told.
std::string files_preamble(const std::string& overview);

}  // namespace tenon
