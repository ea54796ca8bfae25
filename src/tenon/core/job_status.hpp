#pragma once

#include <fmt/format.h>

#include <string>

#include "tenon/core/text.hpp"

namespace tenon {

/// A command that was started in the background. A plain value.
struct JobStatus {
  int number;
  std::string command;
  std::string log;          ///< The path of its output.
  std::string ending = {};  ///< Such as "ended with exit code 1". Empty while it runs.

  std::string describe() const {
    return fmt::format("Job {} ({}) {}. Its log is {}", number,
                       abbreviate(replace_all(command, "\n", " "), 80),
                       ending.empty() ? "is running" : ending, log);
  }
};

}  // namespace tenon
