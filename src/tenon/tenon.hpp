// All that a program needs to embed tenon. This and what it includes are the stable interface.
//
// A comment that starts with "Internal" marks what is there for tenon's own parts. It stays
// compatible, but a program has no use for it, and should leave such a member at its default.
// Names in `tenon::detail` may change.
#pragma once

#include "tenon/app/assistant.hpp"
#include "tenon/core/hook.hpp"
#include "tenon/core/make_tool.hpp"
#include "tenon/core/scripted_provider.hpp"
