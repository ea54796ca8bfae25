// One declaration gives a tool's schema, its argument parsing, its effects and its handler:
//
//   struct Args { Path path; std::optional<int> depth; };
//   make_tool("headings", "List the headings of a file.",
//             {reads("path", &Args::path, "File"), arg("depth", &Args::depth, "Deepest level")},
//             [](const Args& args, Context& context) { return std::string("..."); });
#pragma once

#include <algorithm>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "tenon/core/argument.hpp"
#include "tenon/core/error.hpp"
#include "tenon/core/tool.hpp"

namespace tenon {

/// Internal. `arg` and the functions after it make these.
struct ParameterSpec {
  std::string name;
  std::string description;
  Json schema;
  bool required;
};

template <class Args>
struct Parameter {
  ParameterSpec spec;
  std::function<void(const Json& value, Args& args)> parse;
  std::function<std::vector<Effect>(const Args& args)> effects = {};
  bool is_read = false;
  std::vector<std::string> aliases = {};

  /// Also accepts these names, in any letter case and with or without `_`.
  Parameter also(std::vector<std::string> names) && {
    aliases = std::move(names);
    return std::move(*this);
  }
};

/// An argument with no effect of its own. It is required unless its type is std::optional.
template <class Args, class T>
Parameter<Args> arg(const std::string& name, T Args::*field, std::string description = {}) {
  return {{name, std::move(description), Argument<T>::schema(), !kIsOptional<T>},
          [name, field](const Json& value, Args& args) {
            args.*field = Argument<T>::parse(name, value);
          }};
}

/// An argument whose effects are computed from its value by `effects`.
template <class Args, class T, class Effects>
Parameter<Args> affects(const std::string& name, T Args::*field, std::string description,
                        Effects effects) {
  Parameter<Args> parameter = arg(name, field, std::move(description));
  parameter.effects = [field, effects](const Args& args) { return effects(args.*field); };
  return parameter;
}

/// A path that the tool reads.
template <class Args, class T>
Parameter<Args> reads(const std::string& name, T Args::*field, std::string description = {}) {
  Parameter<Args> parameter = affects(name, field, std::move(description), [](const T& path) {
    return std::vector<Effect>{{Effect::Kind::read, path_text(path)}};
  });
  parameter.is_read = true;
  return parameter;
}

/// A path that the tool creates or changes.
template <class Args, class T>
Parameter<Args> writes(const std::string& name, T Args::*field, std::string description = {}) {
  return affects(name, field, std::move(description), [](const T& path) {
    return std::vector<Effect>{{Effect::Kind::write, path_text(path)}};
  });
}

/// A shell command that the tool runs.
template <class Args>
Parameter<Args> runs(const std::string& name, std::string Args::*field,
                     std::string description = {}) {
  return affects(name, field, std::move(description), [](const std::string& command) {
    return std::vector<Effect>{{Effect::Kind::command, command}};
  });
}

namespace detail {
Json object_schema(const std::vector<ParameterSpec>& parameters);
/// Throws ToolError for an argument that is missing or not in the schema.
void check_argument_names(const Json& schema, const Json& arguments);
}  // namespace detail

/// Declares a tool. `handler` returns the result for the model, or throws. `preview` shows a person
/// what the call would do; without one they see its arguments. The tool owns copies of both, and
/// they run on the agent's thread; but if the only effects are `reads`, handlers may run on several
/// threads at once. For no arguments, write `make_tool<Empty>(name, text, {}, ...)`.
template <class Args>
Tool make_tool(std::string name, std::string description,
               std::initializer_list<Parameter<Args>> declared,
               std::type_identity_t<std::function<std::string(const Args&, Context&)>> handler,
               std::type_identity_t<std::function<std::string(const Args&)>> preview = {}) {
  std::vector<ParameterSpec> specs;
  for (const Parameter<Args>& parameter : declared) specs.push_back(parameter.spec);
  const Json schema = detail::object_schema(specs);
  const bool only_reads =
      std::ranges::any_of(declared, &Parameter<Args>::is_read) &&
      std::ranges::all_of(declared, [](auto& one) { return one.is_read || !one.effects; });

  auto prepare = [schema, handler, preview, parameters = std::vector(declared)](const Json& given) {
    detail::check_argument_names(schema, given);
    const auto args = std::make_shared<Args>();
    for (const auto& parameter : parameters) {
      parameter.parse(member(given, parameter.spec.name), *args);
    }
    Action action;
    for (const auto& parameter : parameters) {
      if (!parameter.effects) continue;
      for (Effect& effect : parameter.effects(*args)) action.effects.push_back(std::move(effect));
    }
    action.preview = [args, preview, given] { return preview ? preview(*args) : to_text(given); };
    action.run = [args, handler](Context& context) { return handler(*args, context); };
    return action;
  };
  Tool tool{{std::move(name), std::move(description), schema, only_reads}, std::move(prepare)};
  for (const Parameter<Args>& parameter : declared) {
    for (const std::string& alias : parameter.aliases)
      tool.argument_aliases[alias] = parameter.spec.name;
  }
  return tool;
}

}  // namespace tenon
