#pragma once

#include "tenon/acp/session_view.hpp"

namespace tenon::acp {

/// For an interceptor. Gives the view the text of each file that the call declares to write, from
/// before and after it. The result borrows all three.
AfterCall watch_changes(const Call& call, const Session& session, SessionView& view);

}  // namespace tenon::acp
