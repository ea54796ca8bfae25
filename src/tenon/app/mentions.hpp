// Finds the files that a prompt names. Whether they may be read is not checked.
#pragma once

#include <functional>

#include "tenon/os/files.hpp"

namespace tenon {

inline constexpr std::size_t kMaxMentions = 50;

/// Takes a path that is absolute or from the workspace.
using PathCheck = std::function<bool(const std::string& path)>;

/// The paths that `prompt` names as `@path`. Each is the longest that exists, so it may have
/// spaces, and punctuation or Chinese may follow it.
std::vector<std::string> mentioned_paths(std::string_view prompt, const std::string& home,
                                         const PathCheck& exists);

/// The words of `prompt` that are paths of files, without an `@`. Each has an extension or a
/// folder.
std::vector<std::string> named_paths(std::string_view prompt, const PathCheck& exists);

/// The first few words of `prompt` that can only be names from code, such as `TAX_RATE` or
/// `userId`.
std::vector<std::string> code_names(std::string_view prompt);

/// The files that the source file at `path` imports, if they are beside it or at the top.
std::vector<std::string> imported_paths(const fs::path& path, std::string_view source,
                                        const PathCheck& exists);

/// The images that `prompt` names by their whole path, as a terminal writes a file that is dropped
/// on it: bare, in quotes, with backslashes, or as a `file://` URL.
std::vector<std::string> dropped_images(std::string_view prompt, const std::string& home,
                                        const PathCheck& exists);

bool has_image_extension(std::string_view path);

}  // namespace tenon
