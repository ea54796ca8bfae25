// All that a program needs to embed tenon. This and what it includes are the stable interface.
#pragma once

#include "tenon/app/assistant.hpp"
#include "tenon/core/hook.hpp"
#include "tenon/core/make_tool.hpp"
#include "tenon/core/scripted_provider.hpp"
