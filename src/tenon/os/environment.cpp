#include "tenon/os/environment.hpp"

#include <pwd.h>
#include <unistd.h>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"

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
    throw config_error("{} needs the variable {}, which is not set.", origin, name);
  });
}

std::string search_path(const Environment& environment) {
  return environment.contains("PATH") ? value_of(environment, "PATH")
                                      : "/usr/local/bin:/usr/bin:/bin";
}

std::optional<std::filesystem::path> find_program(
    std::string_view name, const Environment& environment,
    const std::function<bool(const std::filesystem::path&)>& accepts) {
  const std::string path = search_path(environment);
  for (const std::string_view folder : split(path, ':')) {
    if (!folder.starts_with('/')) continue;
    std::filesystem::path candidate = std::filesystem::path(folder) / name;
    std::error_code ignored;
    if (::access(candidate.c_str(), X_OK) == 0 && is_regular_file(candidate, ignored) &&
        (!accepts || accepts(candidate))) {
      return candidate;
    }
  }
  return std::nullopt;
}

std::string substitute_variables(std::string_view text, const VariableLookup& look_up) {
  std::string result;
  while (true) {
    const std::size_t start = text.find("${");
    const std::size_t end = text.find('}', start);
    if (end == std::string_view::npos) return result += text;
    const std::string_view reference = text.substr(start + 2, end - start - 2);
    const std::string_view name = reference.substr(0, reference.find(":-"));
    const bool has_default = name.size() < reference.size();
    std::string value = look_up(name, has_default);
    if (value.empty() && has_default) value = reference.substr(name.size() + 2);
    result.append(text.substr(0, start)).append(value);
    text.remove_prefix(end + 1);
  }
}

}  // namespace tenon
