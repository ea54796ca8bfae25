#pragma once

#include <memory>

#include "tenon/core/event.hpp"
#include "tenon/core/question.hpp"
#include "tenon/core/redactor.hpp"

namespace tenon {

/// Returns a sink that masks each event and then passes it to `emit`. The end of a text fragment is
/// held back while it could be the start of a secret. Not thread-safe; copies share their state.
EventSink redacting(std::shared_ptr<const Redactor> redactor, EventSink emit);

/// The same for questions. Empty if `ask` is empty.
Asker redacting(std::shared_ptr<const Redactor> redactor, Asker ask);

}  // namespace tenon
