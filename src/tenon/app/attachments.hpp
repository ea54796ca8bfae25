#pragma once

#include "tenon/app/conversation.hpp"
#include "tenon/app/tool_runtime.hpp"

namespace tenon {

/// The text that goes before a prompt, for something that was attached or could not be.
Text attachment_text(const std::string& name, bool is_attached, const std::string& content);

/// For an attachment that has its content. Text is masked, and cut to `max_bytes`. If its name is a
/// path that the model may not read, it is refused like a call. Throws Interrupted.
Text attach_content(const Attachment& attachment, const WorkspaceRuntime& workspace,
                    const ToolRuntime& tools, std::size_t max_bytes, const std::stop_token& stop);

}  // namespace tenon
