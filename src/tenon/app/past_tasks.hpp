#pragma once

#include "tenon/app/conversation.hpp"
#include "tenon/core/recording.hpp"

namespace tenon {

/// The oldest comes first. What tenon itself told the model is left out. Pure.
std::vector<PastTask> past_tasks(const Recording& recording);

}  // namespace tenon
