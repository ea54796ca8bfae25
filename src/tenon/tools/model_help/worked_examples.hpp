#pragma once

#include <vector>

#include "tenon/core/messages.hpp"

namespace tenon {

/// Short conversations that show a small model how the built-in tools are used together: the
/// same ones in English and in Chinese.
std::vector<Messages> worked_examples();

}  // namespace tenon
