// The command line as data, from which the parser, the completions and the manual page are made.
#pragma once

#include <vector>

#include "tenon/cli/invocation.hpp"

namespace tenon::cli {

struct Operand {
  const char* name;
  const char* help;
  bool required = false;
};

struct Subcommand {
  const char* name;
  const char* help;
  int (*run)(Invocation&);
  std::vector<Operand> operands = {};
};

std::vector<Subcommand> subcommands();

/// The settings, and the options that are no setting.
std::vector<SettingSpec> all_options();

}  // namespace tenon::cli
