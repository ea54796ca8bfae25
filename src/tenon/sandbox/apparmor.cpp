#include "tenon/sandbox/apparmor.hpp"

#include <fmt/format.h>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

/// In a profile, a path is a pattern.
std::string as_literal_pattern(std::string_view path) {
  constexpr std::string_view kSpecial = R"(*?[]{}^@"\)";
  std::string pattern;
  for (const char letter : path) {
    if (kSpecial.find(letter) != std::string_view::npos) pattern += '\\';
    pattern += letter;
  }
  return pattern;
}

}  // namespace

bool apparmor_restricts_namespaces() {
  return trim(read_or_empty("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")) == "1";
}

std::string command_to_allow_namespaces(const fs::path& program) {
  const std::string profile =
      fmt::format(R"(abi <abi/4.0>, profile tenon-local "{}" flags=(unconfined) {{ userns, }})",
                  as_literal_pattern(program.native()));
  return fmt::format("printf %s {0} | sudo tee {1} && sudo apparmor_parser -r {1}",
                     shell_quote(profile), "/etc/apparmor.d/tenon-local");
}

}  // namespace tenon
