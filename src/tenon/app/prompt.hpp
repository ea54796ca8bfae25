// What the model is told, beside the task.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tenon/core/model_profile.hpp"

namespace tenon {

/// With `additions` at its end. Nothing else in it varies, so that providers keep it cached.
std::string system_prompt(const ModelProfile& profile, const std::vector<std::string>& additions);

/// A folder besides the workspace that can be used.
struct OtherFolder {
  std::string role;  ///< Such as "Repository".
  std::filesystem::path path;
  std::string remark = {};  ///< For the model.
};
using OtherFolders = std::vector<OtherFolder>;

/// Goes with the first prompt.
std::string workspace_preamble(const std::filesystem::path& root, const OtherFolders& folders);

/// A small model gets only this. It mistakes the workspace's name for a subfolder, and
/// invents file names that it has not been told.
std::string files_preamble(const std::string& overview);

}  // namespace tenon
