#include <fmt/format.h>

#include "tenon/core/diff.hpp"
#include "tenon/core/make_tool.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/model_help/model_help.hpp"
#include "tenon/tools/support/existing_path.hpp"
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
};

struct PlannedEdit {
  Place place;
  TextFile before;
  EditedText after = {};
  std::string bytes = {};
};

PlannedEdit plan_edit(ToolEnvironment& env, const EditArgs& args) {
  const Place place = env.areas.for_writing(args.path.text);
  PlannedEdit plan{place, TextFile::load(place.open_file().get(), place.name(),
                                         env.encoding_for(args.encoding))};
  plan.before.require_writable(args.old_text + args.new_text);
  plan.after =
      apply_edit(plan.before, {args.old_text, args.new_text, args.replace_all.value_or(false)});
  plan.bytes = plan.before.to_bytes(plan.after.text);
  return plan;
}

std::string edit_text(ToolEnvironment& env, const EditArgs& args, const Context& context) {
  constexpr std::size_t kShownLines = 40;
  const PlannedEdit plan = plan_edit(env, args);
  const std::string old_bytes = plan.before.to_bytes(plan.before.text);
  save_file(env, plan.place, plan.bytes, Expected{old_bytes, true});
  std::string result = fmt::format("Edited {} in {}.\n", plan.place.name(),
                                   count_of(plan.after.replacements, "place"));
  if (plan.after.loose) {
    result +=
        "old_text was not an exact match: it differed in trailing blanks, quotation marks or "
        "full-width punctuation. The diff shows what was written.\n";
  }
  const std::string hunks =
      diff_hunks(with_lf(plan.before.text), with_lf(plan.after.text), kShownLines, 1);
  std::string diff;
  for (const std::string_view line : split(trim(hunks), '\n')) diff += abbreviate(line, 300) + "\n";
  context.attach({ResultPart::Kind::diff, std::move(diff)});
  if (env.profile.leftover_notes)
    add_notice(context, leftover_note(args.old_text, args.new_text, plan.after.text));
  return result;
}

}  // namespace

std::optional<Tool> edit_file(ToolEnvironment& env) {
  using Args = EditArgs;
  Tool tool = make_tool(
      "edit_file", "Replace old_text, which must occur once in the file, with new_text.",
      {writes("path", &Args::path),
       arg("old_text", &Args::old_text, "Copied exactly from the file"),
       arg("new_text", &Args::new_text),
       arg("replace_all", &Args::replace_all, "Replace every occurrence"),
       arg("encoding", &Args::encoding)},
      [&](const Args& args, Context& context) {
        return update_file(env, env.areas.for_writing(args.path.text),
                           [&] { return edit_text(env, args, context); });
      },
      [&](const Args& args) {
        const PlannedEdit plan = plan_edit(env, args);
        return change_preview(plan.before, plan.after.text);
      });
  return with_existing_path(env, std::move(tool));
}

}  // namespace tenon::tools
