#include "tenon/tools/user/tool_program.hpp"

#include <fmt/format.h>

#include <thread>

#include "tenon/core/make_error.hpp"
#include "tenon/core/render.hpp"
#include "tenon/core/schema_arguments.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/media/image_results.hpp"
#include "tenon/tools/support/command.hpp"
#include "tenon/tools/support/error_tail.hpp"
#include "tenon/tools/support/inner_calls.hpp"
#include "tenon/tools/support/notices.hpp"
#include "tenon/tools/support/output_capture.hpp"
#include "tenon/tools/user/python_tools.hpp"

namespace tenon {
namespace {

/// A value that the environment can't hold is still on standard input.
void add_argument_variables(const Json& arguments, Environment& variables) {
  constexpr std::size_t kMaxBytes = 100'000;
  for (const auto& [key, value] : arguments.items()) {
    const std::string text = value.is_string() ? value.get<std::string>() : to_text(value);
    if (value.is_structured() || text.size() > kMaxBytes || text.find('\0') != std::string::npos)
      continue;
    std::string name = "ARG_" + key;
    for (char& letter : name)
      letter = letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
    variables[name] = text;
  }
}

/// Masking a short value, a path or a URL would damage results and hide nothing.
bool could_be_key(std::string_view value) {
  constexpr std::size_t kShortestKey = 16;
  return value.size() >= kShortestKey && !value.starts_with('/') && !contains(value, "://");
}

class ToolProgram {
 public:
  ToolProgram(UserTool declared, std::shared_ptr<ToolCopies> copies, ToolEnvironment& env,
              const Environment& environment)
      : tool_(std::move(declared)), copies_(std::move(copies)), env_(env) {
    for (const std::string& name : tool_.variables) {
      variables_[name] = value_of(environment, name);
      if (could_be_key(variables_[name])) env.keep_secret(name, variables_[name]);
    }
  }

  Json checked(Json arguments) const {
    check_arguments(tool_.spec.parameters, arguments);
    for (const auto& [name, schema] : member(tool_.spec.parameters, "properties").items()) {
      if (tool_.is_function || arguments.contains(name) || !schema.contains("default")) continue;
      arguments[name] = schema["default"];
    }
    return arguments;
  }

  std::vector<Effect> effects() const {
    std::vector<Effect> effects = {{Effect::Kind::program, tool_.spec.name}};
    if (tool_.writes || env_.sandbox.tier() == Tier::off)
      effects.push_back({Effect::Kind::write, "."});
    if (tool_.uses_network) effects.push_back({Effect::Kind::need, "network"});
    return effects;
  }

  std::string run(const Json& arguments, const Context& context) const {
    const Fd input = memory_file(to_text(arguments) + "\n");
    constexpr std::size_t kSniffedBytes = 1024;
    std::string start;  // All of the output, if it is an image.
    ErrorTail errors;
    OutputCapture capture(context.max_result_bytes - kNoticeRoom, env_.outputs);
    const CommandEnd end = env_.sandbox.run_program(
        command(context),
        {tool_.writes, {copies_->path()}, variables(arguments), input.get(), errors.fd()},
        Clock::now() + std::chrono::seconds(tool_.seconds), context.stop,
        [&](std::string_view bytes) {
          if (start.size() < kSniffedBytes ||
              (is_image(start) && start.size() <= kMaxImageFileBytes))
            start += bytes;
          if (!is_image(start)) capture.add(bytes);
          return true;
        });
    std::string output = is_image(start) ? "" : capture.finish(context);
    if (is_image(start))
      context.attach({ResultPart::Kind::image, std::move(start), "from the tool"});
    if (end.kind == CommandEnd::Kind::exited && end.status.ok()) return output;
    if (!output.empty() && !output.ends_with('\n')) output += '\n';
    output +=
        replace_all(errors.finish(), copies_->path().native(), copies_->original().path.native());
    require_exit(end, tool_.seconds, output);
    add_notice(context, rights_hint(output));
    throw tool_error("The tool ended with {}.\n{}", describe(end.status), output);
  }

 private:
  /// A cloned folder, or the model, decides what is in the workspace. That code must not get a key,
  /// or the network through a tool that the user wrote for every folder.
  bool loads_workspace_code() const {
    const bool is_workspaces_own =
        is_beneath(copies_->original().path, env_.workspace.root() / ".tenon");
    return tool_.trusts_workspace ||
           (tool_.variables.empty() && (is_workspaces_own || !tool_.uses_network));
  }

  ConfinedCommand command(const Context& context) const {
    const fs::path file = copies_->path() / tool_.file;
    ConfinedCommand command{{file}, {&env_.areas.workspace(), {"."}}};
    if (tool_.is_function)
      command.argv = python_call(env_, file, tool_.spec.name, loads_workspace_code());
    if (tool_.uses_network) command.needs = {{Need::Kind::network}};
    command.on_call = inner_call_handler(env_, context);
    return command;
  }

  Environment variables(const Json& arguments) const {
    Environment variables = variables_;
    for (const auto& [name, value] : variables) {
      if (!value.empty()) continue;
      throw tool_error("This tool needs the variable {}. Ask the user to set it.", name);
    }
    if (!tool_.is_function) add_argument_variables(arguments, variables);
    return variables;
  }

  std::string rights_hint(std::string_view output) const {
    const auto says = [&](std::initializer_list<const char*> signs) {
      return std::ranges::any_of(signs, [&](const char* sign) { return contains(output, sign); });
    };
    const bool lacks_write = !tool_.writes && says({"Read-only file system", "Permission denied"});
    const bool lacks_network = !tool_.uses_network && says({"name resolution", "not resolve",
                                                            "unreachable", "Connection refused"});
    if (tool_.is_function && !loads_workspace_code() && says({"ModuleNotFoundError"})) {
      return "\n[With a key or the network, it uses the workspace's packages only if it declares "
             "the effect \"workspace-code\".]";
    }
    if (says({"Cannot run "}) && tool_.is_function)
      return "\n[The sandbox reaches a Python outside the workspace only if it is on PATH.]";
    if (!lacks_write && !lacks_network) return "";
    return fmt::format("\n[The tool's file does not declare the effect \"{}\".]",
                       lacks_write ? "write" : "network");
  }

  UserTool tool_;
  std::shared_ptr<ToolCopies> copies_;
  ToolEnvironment& env_;
  Environment variables_;
};

}  // namespace

const fs::path& ToolCopies::path() {
  const std::lock_guard lock(copying_);
  if (copy_) return copy_->path();
  copy_.emplace(fs::canonical("/tmp") / "tenon-tools-");
  try {
    for (const auto& [name, content] : folder_.files) {
      write_private_file(copy_->path() / name, content);
      fs::permissions(copy_->path() / name, fs::perms::owner_all);
    }
  } catch (...) {
    copy_.reset();
    throw;
  }
  return copy_->path();
}

Tool confined_tool(UserTool declared, std::shared_ptr<ToolCopies> copies, ToolEnvironment& env,
                   const Environment& environment) {
  Tool tool{declared.spec, {}, copies->original().path / declared.file};
  for (const auto& [alias, name] : declared.aliases) {
    if (name == tool.spec.name) tool.aliases.push_back(alias);
    tool.argument_aliases[alias] = name;
  }
  tool.spec.only_reads =
      !declared.writes && !declared.uses_network && env.sandbox.tier() != Tier::off;
  const bool writes = declared.writes;
  const auto program =
      std::make_shared<ToolProgram>(std::move(declared), std::move(copies), env, environment);
  tool.prepare = [program, writes, name = tool.spec.name](const Json& given) {
    const Json arguments = program->checked(given);
    return Action{
        .effects = program->effects(),
        .preview = [name, arguments] { return name + " " + to_indented_text(arguments); },
        .run = [program, arguments](Context& context) { return program->run(arguments, context); },
        .promises_no_writing = !writes};
  };
  return tool;
}

}  // namespace tenon
