// How an editor is shown a call. Pure.
#pragma once

#include <filesystem>

#include "tenon/core/question.hpp"

namespace tenon::acp {

/// The fields `toolCallId`, `title` and `kind`.
Json call_heading(const std::string& id, const std::string& tool, ActionKind kind,
                  const std::string& subject);

/// An item of a call's `content`.
Json markdown_item(std::string_view markdown);

/// `before` is null for a new file.
Json diff_item(const std::string& path, const Json& before, const std::string& after);

/// The text, without what is only for the model, and the images.
Json result_items(const ToolResult& result);

/// `path` is the file that the call changes, or "". Each hunk of a diff becomes an item.
Json question_items(const Question& question, const std::string& path);

}  // namespace tenon::acp
