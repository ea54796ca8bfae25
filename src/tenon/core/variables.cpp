#include "tenon/core/variables.hpp"

namespace tenon {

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
