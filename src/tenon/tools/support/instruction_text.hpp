// The syntax of instruction files. Code spans and fenced blocks are plain text. Pure.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon {

/// The paths that follow an `@` at the start of a word, up to 200. `\ ` stands for a space.
std::vector<std::string> imports_in(std::string_view text);

/// Removes the HTML comments that start a line. In `CLAUDE.md`, those are notes for people.
std::string without_block_comments(std::string_view text);

}  // namespace tenon
