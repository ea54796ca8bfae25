#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/core/tool.hpp"

namespace tenon {

/// Owns tools, in the order in which they were added. Const members are thread-safe.
class Registry {
 public:
  /// Throws std::invalid_argument if the name is taken, or is one that services refuse.
  void add(Tool tool);

  /// Removes the tools for whose name `is_wanted` is false.
  void keep_only(const std::function<bool(const std::string& name)>& is_wanted);

  /// Null if there is none. Valid until the next add.
  const Tool* find(std::string_view name) const;

  /// Also accepts an alias, if only one tool has it.
  const Tool* resolve(std::string_view name) const;
  bool is_taken(std::string_view name) const {
    return find(name) != nullptr && !find(name)->is_replaceable;
  }

  const std::vector<Tool>& tools() const { return tools_; }
  const std::vector<ToolSpec>& specs() const { return specs_; }

 private:
  std::vector<Tool> tools_;
  std::vector<ToolSpec> specs_;
  std::map<std::string, std::size_t, std::less<>> index_;
};

}  // namespace tenon
