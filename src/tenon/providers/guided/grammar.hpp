#pragma once

#include <span>
#include <string>

#include "tenon/core/tool.hpp"

namespace tenon {

/// A grammar in llama.cpp's notation, GBNF, for one call to any of these tools in
/// `CallFormat::blocks`. It fixes the names and types of the arguments. Inside a nested object it
/// allows any JSON, which the tool then checks. With `heads_only`, a call that takes a block
/// ends after its first argument and a comma. Pure.
std::string call_grammar(std::span<const ToolSpec> tools, bool heads_only = false);

/// For a reply that ends with one block of code. A preface is any text before that. Pure.
std::string code_grammar(bool allows_preface);

}  // namespace tenon
