#include "tenon/app/direct_tools.hpp"

#include "tenon/app/tool_runtime.hpp"
#include "tenon/core/render.hpp"

namespace tenon {

struct DirectTools::Parts {
  Parts(const Configuration& config, const Frontend& frontend, const std::stop_token& stop,
        const std::string& only_wanted)
      : workspace(config, frontend), tools(workspace, config, stop, {}, only_wanted) {
    if (const auto window = config.settings.model.context_window)
      max_result_bytes = result_limit(*window);
  }

  WorkspaceRuntime workspace;
  ToolRuntime tools;
  std::size_t max_result_bytes = kMaxResultBytes;
};

DirectTools::DirectTools(const Configuration& config, const Frontend& frontend,
                         const std::stop_token& stop, const std::string& only_wanted)
    : parts_(std::make_unique<Parts>(config, frontend, stop, only_wanted)) {}

DirectTools::~DirectTools() = default;

const Registry& DirectTools::registry() const { return parts_->tools.registry(); }

ToolResult DirectTools::call(const ToolCall& call, const std::stop_token& stop, bool is_for_model) {
  WorkspaceRuntime& workspace = parts_->workspace;
  const auto task = workspace.undo.begin_task({"", "", call.name + " " + call.arguments}, stop);
  parts_->tools.hooks().begin_task();
  return parts_->tools.dispatcher().dispatch(call, {.stop = stop,
                                                    .emit = workspace.frontend.emit,
                                                    .max_result_bytes = parts_->max_result_bytes,
                                                    .is_program = !is_for_model});
}

void DirectTools::end_jobs() { parts_->tools.end_jobs(); }

}  // namespace tenon
