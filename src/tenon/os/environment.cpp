#include "tenon/os/environment.hpp"

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include "tenon/core/error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/core/variables.hpp"

namespace tenon {

Environment current_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos) {
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return environment;
}

std::string value_of(const Environment& environment, std::string_view name) {
  const auto found = environment.find(name);
  return found == environment.end() ? std::string() : found->second;
}

std::string home_of_user() {
  const passwd* user = ::getpwuid(::getuid());
  return user == nullptr ? "" : user->pw_dir;
}

bool is_superuser() { return ::geteuid() == 0; }

std::string expand_variables(std::string_view text, const Environment& environment,
                             std::string_view origin) {
  return substitute_variables(text, [&](std::string_view name, bool has_default) {
    std::string value = value_of(environment, name);
    if (!value.empty() || has_default) return value;
    throw Error(ErrorKind::config,
                fmt::format("{} needs the variable {}, which is not set.", origin, name));
  });
}

std::optional<std::filesystem::path> find_program(std::string_view name,
                                                  const Environment& environment) {
  const std::string path =
      environment.contains("PATH") ? value_of(environment, "PATH") : "/usr/local/bin:/usr/bin:/bin";
  for (const std::string_view folder : split(path, ':')) {
    if (!folder.starts_with('/')) continue;
    std::filesystem::path candidate = std::filesystem::path(folder) / name;
    std::error_code ignored;
    if (::access(candidate.c_str(), X_OK) == 0 && is_regular_file(candidate, ignored)) {
      return candidate;
    }
  }
  return std::nullopt;
}

}  // namespace tenon
