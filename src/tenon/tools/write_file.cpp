#include <fcntl.h>
#include <fmt/format.h>

#include "tenon/core/make_tool.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/replace_file.hpp"
#include "tenon/tools/support/text_file.hpp"
#include "tenon/tools/toolbox.hpp"

namespace tenon::tools {
namespace {

struct WriteArgs {
  Path path;
  std::string content;
  std::optional<bool> append;
  std::optional<std::string> encoding;
};

struct PlannedWrite {
  InsidePath path;
  bool exists;
  TextFile before = {};
  std::string after = {};
  std::string bytes = {};
};

PlannedWrite plan_write(Toolbox& toolbox, const WriteArgs& args) {
  if (args.path.text.ends_with('/')) {
    throw ToolError(fmt::format("{} names a folder. Give a file's path.", args.path.text));
  }
  const InsidePath path = toolbox.workspace.resolve(args.path.text);
  const std::string encoding = toolbox.encoding_for(args.encoding);
  PlannedWrite plan{path, toolbox.workspace.status(path).has_value()};
  plan.before = plan.exists ? TextFile::load(toolbox.workspace.open_file(path, O_RDONLY).get(),
                                             path, encoding)
                            : TextFile{path.text, named_encoding(encoding)};
  plan.before.require_writable(args.content);
  plan.after = (args.append.value_or(false) ? plan.before.text : "") + args.content;
  plan.bytes = plan.before.to_bytes(plan.after);
  return plan;
}

std::string write_text(Toolbox& toolbox, const WriteArgs& args) {
  const PlannedWrite plan = plan_write(toolbox, args);
  replace_file(toolbox.workspace, plan.path, plan.bytes);
  const std::string_view changed = args.append.value_or(false) ? "Appended to" : "Replaced";
  return fmt::format("{} {} ({}).", plan.exists ? changed : "Created", plan.path.text,
                     count_of(split_lines(args.content).size(), "line"));
}

}  // namespace

std::optional<Tool> write_file(Toolbox& toolbox) {
  using Args = WriteArgs;
  return make_tool(
      "write_file", "Create a file, with any missing folders, or replace all of its content.",
      {writes("path", &Args::path), arg("content", &Args::content),
       arg("append", &Args::append, "Add to the end instead"), arg("encoding", &Args::encoding)},
      [&](const Args& args, Context&) { return write_text(toolbox, args); },
      [&](const Args& args) {
        const PlannedWrite plan = plan_write(toolbox, args);
        return change_preview(plan.before, plan.after);
      });
}

}  // namespace tenon::tools
