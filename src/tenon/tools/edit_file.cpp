#include <fmt/format.h>

#include "tenon/core/diff.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/make_tool.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/media/notebook.hpp"
#include "tenon/tools/model_help/model_help.hpp"
#include "tenon/tools/support/existing_path.hpp"
#include "tenon/tools/support/lost_lines.hpp"
#include "tenon/tools/support/notices.hpp"
#include "tenon/tools/support/text_edit.hpp"
#include "tenon/tools/support/text_file.hpp"
#include "tenon/tools/tool_environment.hpp"

namespace tenon::tools {
namespace {

struct EditArgs {
  Path path;
  std::string old_text;
  std::string new_text;
  std::optional<bool> replace_all;
  std::optional<std::string> encoding;
  std::optional<bool> raw;
};

struct PlannedEdit {
  Place place;
  TextFile before;
  EditedText after = {};
  std::string bytes = {};
  std::optional<NotebookEdit> cells = {};

  /// What people and models compare: the text, or for a notebook the cells that change.
  const std::string& shown_before() const { return cells ? cells->old_sources : before.text; }
  const std::string& shown_after() const { return cells ? cells->new_sources : after.text; }
};

PlannedEdit plan_edit(ToolEnvironment& env, const EditArgs& args) {
  const Place place = env.areas.for_writing(args.path.text);
  const bool has_cells = is_notebook_name(place.name()) && !args.raw.value_or(false);
  PlannedEdit plan{place, TextFile::load(place.open_file().get(), place.name(),
                                         has_cells ? args.encoding.value_or("")
                                                   : env.encoding_for(args.encoding))};
  plan.before.require_writable(args.old_text + args.new_text);
  const Edit edit{args.old_text, args.new_text, args.replace_all.value_or(false)};
  if (has_cells) plan.cells = edit_notebook(plan.before, edit);
  plan.after = plan.cells ? plan.cells->edited : apply_edit(plan.before, edit);
  refuse_placeholder(args.old_text, args.new_text,
                     "Give a shorter old_text, or write new_text in full.");
  if (has_cells && read_notebook(plan.before.text) && !try_parse_json(plan.after.text))
    throw tool_error(
        "old_text is not in a cell's source, and the edit would break the JSON of {}. Nothing was "
        "changed.",
        place.name());
  plan.bytes = plan.before.to_bytes(plan.after.text);
  return plan;
}

std::string edit_text(ToolEnvironment& env, const EditArgs& args, const Context& context) {
  constexpr std::size_t kShownLines = 40;
  const PlannedEdit plan = plan_edit(env, args);
  const std::string old_bytes = plan.before.to_bytes(plan.before.text);
  save_file(env, plan.place, plan.bytes, Expected{old_bytes, true});
  env.seen.follow_edit(plan.before.name, with_lf(plan.before.text), with_lf(plan.after.text));
  std::string result = fmt::format("Edited {} in {}.\n", plan.place.name(),
                                   count_of(plan.after.replacements, "place"));
  if (plan.after.loose) {
    result +=
        "old_text was not an exact match: it differed in trailing blanks, tabs, quotation marks or "
        "full-width punctuation. The diff shows what was written.\n";
  }
  const std::string hunks =
      diff_hunks(with_lf(plan.shown_before()), with_lf(plan.shown_after()), kShownLines, 1);
  std::string diff;
  for (const std::string_view line : split(trim(hunks), '\n')) diff += abbreviate(line, 300) + "\n";
  context.attach({ResultPart::Kind::diff, std::move(diff)});
  if (plan.cells)
    add_notice(context, "[The notebook was not run, so its outputs are the old ones.]");
  else
    add_notice(context, leftover_note(args.old_text, args.new_text, plan.after.text));
  return result;
}

}  // namespace

std::optional<Tool> edit_file(ToolEnvironment& env) {
  using Args = EditArgs;
  Tool tool = make_tool(
      "edit_file", "Replace old_text, which must occur once in the file, with new_text.",
      {writes("path", &Args::path).also(file_aliases()),
       arg("old_text", &Args::old_text, "Copied exactly from the file")
           .also({"old_string", "old_str", "old", "old_content", "search"}),
       arg("new_text", &Args::new_text)
           .also({"new_string", "new_str", "new", "new_content", "replacement", "replace"}),
       arg("replace_all", &Args::replace_all, "Replace every occurrence"),
       arg("encoding", &Args::encoding),
       arg("raw", &Args::raw, "Edit a notebook's JSON, not its cells")},
      [&](const Args& args, Context& context) {
        return update_file(env, env.areas.for_writing(args.path.text),
                           [&] { return edit_text(env, args, context); });
      },
      [&](const Args& args) {
        const PlannedEdit plan = plan_edit(env, args);
        return change_preview({plan.before.name, {}, plan.shown_before()}, plan.shown_after());
      });
  tool.aliases = {"edit", "replace", "str_replace", "search_replace"};
  tool.brief.omitted_arguments = {"raw"};
  tool.spec.guided = {
      .description =
          "Replace a word or a line in a file. With \"replace_all\": true, at every place.",
      .makes_small_changes = true};
  return with_existing_path(env, std::move(tool));
}

}  // namespace tenon::tools
