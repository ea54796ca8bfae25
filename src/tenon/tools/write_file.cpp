#include <fmt/format.h>

#include "tenon/core/make_error.hpp"
#include "tenon/core/make_tool.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/media/notebook.hpp"
#include "tenon/tools/model_help/model_help.hpp"
#include "tenon/tools/support/lost_lines.hpp"
#include "tenon/tools/support/notices.hpp"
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
  std::string partial_summary = {};  ///< Set if the content was only a part of the file.
};

TextFile load_unchanged(ToolEnvironment& env, const Place& place, const WriteArgs& args) {
  const Fd file = place.open_file();
  const std::string name = place.name();
  if (!args.append.value_or(false)) {
    if (env.profile.read_before_replace && !env.seen.knows(name) &&
        status_of(file.get()).size > 0) {
      throw tool_error(
          "{} exists, and was not replaced, as you have not read it. Read it first. To add to its "
          "end, set \"append\": true.",
          name);
    }
    if (env.seen.has_changed(name, file.get())) {
      throw tool_error(
          "{} has changed since you read it, so it was not replaced. Read it again first.", name);
    }
    env.seen.remember(name, file.get(), {});  // Also guards it while the user reads the diff.
  }
  return TextFile::load(file.get(), name, env.encoding_for(args.encoding));
}

void refuse_losses(const ToolEnvironment& env, const TextFile& before, std::string_view content) {
  const std::string text = with_lf(before.text);
  refuse_placeholder(text, content, "Use edit_file to change a part, or write the whole content.");
  if (is_notebook_name(before.name) && read_notebook(text) && !try_parse_json(content))
    throw tool_error(
        "{} is a notebook, so its content must be JSON. Nothing was changed. Use edit_file to "
        "change a cell's source.",
        before.name);
  const std::vector<Span> seen = env.seen.parts_of(before.name);
  const LostLines lost = seen.empty() ? LostLines() : lost_lines(text, content, seen);
  if (lost.count == 0) return;
  throw tool_error(
      "You have read only a part of {}, and this would lose {} that you have not seen. Nothing was "
      "changed. "
      "Use edit_file to change a part, or first read the rest, from offset={}{}.",
      before.name, count_of(lost.count, "line"), lost.first,
      is_notebook_name(before.name) ? " with raw" : "");
}

/// For a file that the model replaces without having read it.
std::string loss_notice(ToolEnvironment& env, const TextFile& before, std::string_view after) {
  const LostLines lost = lost_lines(before.text, after);
  if (lost.count == 0) return "";
  std::string copy = "The user can get it back with undo.";
  try {
    if (env.may_read(before.name))
      copy = fmt::format("The first is \"{}\". A copy of the old file is at {}",
                         abbreviate(lost.first_text, 80),
                         env.outputs.save(before.to_bytes(before.text)).string());
  } catch (const std::system_error&) {  // Undo has a copy too.
  }
  return fmt::format("\n[You had not read it with read_file. Lines that are gone: {} of {}. {} ]",
                     lost.count, split_lines(before.text).size(), copy);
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
  std::string content = args.content;
  if (plan.exists && !append) {
    auto part = env.profile.partial_writes
                    ? interpret_write(place.name(), with_lf(plan.before.text), with_lf(content),
                                      args.append.has_value())
                    : std::nullopt;
    if (part) {
      refuse_placeholder(with_lf(plan.before.text), part->text, "Write the whole function.");
      plan.partial_summary = part->summary(place.name());
      content = std::move(part->text);
    } else {
      refuse_losses(env, plan.before, content);
    }
  }
  const bool has_bom = !plan.before.encoding.bom.empty();
  const std::string& text = plan.before.text;
  if (append && env.profile.partial_writes && !text.empty() && !text.ends_with('\n') &&
      !content.starts_with('\n'))
    content.insert(0, "\n");
  plan.after =
      (append ? plan.before.text : "") +
      with_line_ends_of(plan.before.text, has_bom ? without_bom(content) : content, append);
  plan.bytes = plan.before.to_bytes(plan.after);
  return plan;
}

std::string write_text(ToolEnvironment& env, const WriteArgs& args, const Context& context) {
  const PlannedWrite plan = plan_write(env, args);
  const std::string old_bytes = plan.before.to_bytes(plan.before.text);
  Expected expected{std::nullopt, args.append.value_or(false)};
  if (plan.exists) expected.bytes = old_bytes;
  save_file(env, plan.place, plan.bytes, expected);
  if (args.append.value_or(false) || !plan.partial_summary.empty()) {
    env.seen.follow_edit(plan.before.name, with_lf(plan.before.text), with_lf(plan.after));
  } else if (plan.exists) {
    if (env.seen.parts_of(plan.before.name).empty())
      add_notice(context, loss_notice(env, plan.before, plan.after));
    env.seen.remember(plan.before.name, plan.place.open_file().get(), SeenFiles::kWhole);
  }
  if (!plan.partial_summary.empty()) return plan.partial_summary;
  const std::string_view changed = args.append.value_or(false) ? "Appended to" : "Replaced";
  return fmt::format("{} {} ({}).", plan.exists ? changed : "Created", plan.place.name(),
                     count_of(split_lines(args.content).size(), "line"));
}

}  // namespace

std::optional<Tool> write_file(ToolEnvironment& env) {
  using Args = WriteArgs;
  Tool tool = make_tool(
      "write_file", "Create a file, with any missing folders, or replace all of its content.",
      {writes("path", &Args::path).also(file_aliases()),
       arg("content", &Args::content).also({"contents", "text", "file_text", "file_content"}),
       arg("append", &Args::append, "Add to the end instead"), arg("encoding", &Args::encoding)},
      [&](const Args& args, Context& context) {
        return update_file(env, env.areas.for_writing(args.path.text),
                           [&] { return write_text(env, args, context); });
      },
      [&](const Args& args) {
        const PlannedWrite plan = plan_write(env, args);
        return change_preview(plan.before, plan.after);
      });
  tool.aliases = {"write", "write_to_file"};
  tool.spec.guided = {
      "Create or change a file. Give all of its text, or only the function that changes, with no "
      "docstring. With "
      "\"append\": true, add to its end.",
      "content", true};
  return tool;
}

}  // namespace tenon::tools
