#include <fmt/format.h>

#include "tenon/core/make_error.hpp"
#include "tenon/core/make_tool.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/text_edit.hpp"
#include "tenon/tools/support/text_file.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon::tools {
namespace {

struct WriteArgs {
  Path path;
  std::string content;
  std::optional<bool> append;
  std::optional<std::string> encoding;
};

struct PlannedWrite {
  Place place;
  bool exists;
  TextFile before = {};
  std::string after = {};
  std::string bytes = {};
};

TextFile load_unchanged(ToolEnvironment& env, const Place& place, const WriteArgs& args) {
  const Fd file = place.open_file();
  const std::string name = place.name();
  if (!args.append.value_or(false)) {
    if (env.profile.read_before_replace && !env.seen.knows(name) &&
        status_of(file.get()).size > 0) {
      throw tool_error("{} exists, and was not replaced, as you have not read it. Read it first.",
                       name);
    }
    if (env.seen.has_changed(name, file.get())) {
      throw tool_error(
          "{} has changed since you read it, so it was not replaced. Read it again first.", name);
    }
    env.seen.remember(name, file.get());  // Also guards it while the user reads the diff.
  }
  return TextFile::load(file.get(), name, env.encoding_for(args.encoding));
}

PlannedWrite plan_write(ToolEnvironment& env, const WriteArgs& args) {
  if (args.path.text.ends_with('/')) {
    throw tool_error("{} names a folder. Give a file's path.", args.path.text);
  }
  const Place place = env.areas.for_writing(args.path.text);
  PlannedWrite plan{place, place.status().has_value()};
  plan.before = plan.exists
                    ? load_unchanged(env, place, args)
                    : TextFile{place.name(), named_encoding(env.encoding_for(args.encoding))};
  plan.before.require_writable(args.content);
  const bool append = args.append.value_or(false);
  const bool has_bom = !plan.before.encoding.bom.empty();
  plan.after = (append ? plan.before.text : "") +
               with_line_ends_of(plan.before.text,
                                 has_bom ? without_bom(args.content) : args.content, append);
  plan.bytes = plan.before.to_bytes(plan.after);
  return plan;
}

std::string write_text(ToolEnvironment& env, const WriteArgs& args) {
  const PlannedWrite plan = plan_write(env, args);
  const std::string old_bytes = plan.before.to_bytes(plan.before.text);
  Expected expected{std::nullopt, args.append.value_or(false)};
  if (plan.exists) expected.bytes = old_bytes;
  save_file(env, plan.place, plan.bytes, expected);
  const std::string_view changed = args.append.value_or(false) ? "Appended to" : "Replaced";
  return fmt::format("{} {} ({}).", plan.exists ? changed : "Created", plan.place.name(),
                     count_of(split_lines(args.content).size(), "line"));
}

}  // namespace

std::optional<Tool> write_file(ToolEnvironment& env) {
  using Args = WriteArgs;
  return make_tool(
      "write_file", "Create a file, with any missing folders, or replace all of its content.",
      {writes("path", &Args::path), arg("content", &Args::content),
       arg("append", &Args::append, "Add to the end instead"), arg("encoding", &Args::encoding)},
      [&](const Args& args, Context&) {
        return update_file(env, env.areas.for_writing(args.path.text),
                           [&] { return write_text(env, args); });
      },
      [&](const Args& args) {
        const PlannedWrite plan = plan_write(env, args);
        return change_preview(plan.before, plan.after);
      });
}

}  // namespace tenon::tools
