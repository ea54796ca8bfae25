#pragma once

#include "tenon/core/tool.hpp"
#include "tenon/tools/toolbox.hpp"

namespace tenon {

/// Sets `context.read` and `context.write`, which borrow the toolbox and the action.
void give_file_access(Toolbox& toolbox, const Action& action, Context& context);

}  // namespace tenon
