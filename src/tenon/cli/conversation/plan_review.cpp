// What happens between a plan and its execution.

#include <fmt/format.h>

#include "tenon/cli/conversation/commands.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

void edit_plan(const Conversation& chat) {
  try {
    const std::string edited = chat.ui.edit(chat.plan);
    if (edited.empty() || edited == trim(chat.plan))
      return chat.ui.say("The plan is unchanged.", Tone::dim);
    chat.ui.say(chat.plan = edited, Tone::markdown);
  } catch (const std::runtime_error& error) {
    chat.ui.say(error.what(), Tone::error);
  }
}

}  // namespace

void review_plan(const Conversation& chat) {
  while (chat.ui.frontend().confirm) {
    const std::string reply = chat.ui.reply_to(
        "\nTo carry out this plan, type a mode: ask (or y), edit or auto.\n"
        "e: change it in your editor. Or say what to change.");
    const std::string word = ascii_lower(trim(reply));
    if (word == "e") {
      edit_plan(chat);
      continue;
    }
    const std::string name = word.starts_with("/mode ") ? std::string(trim(word.substr(6))) : word;
    const std::optional<Mode> mode =
        answer_in(word).choice == Answer::yes ? Mode::ask : mode_named(name);
    if (mode && !is_read_only(*mode)) {
      chat.session.set_mode(*mode);
      chat.next_task = {"Carry out the plan.", Prompt::Author::program, "",
                        std::exchange(chat.plan, {})};
    } else if (word.empty() || word == "n" || word == "no") {
      chat.ui.say("The mode is still plan. /plan asks again.", Tone::dim);
    } else if (is_command(trim(reply))) {
      chat.ui.queue(std::string(trim(reply)));
    } else {
      chat.next_task = {reply, Prompt::Author::person};
    }
    return;
  }
}

std::string start_planning(const Conversation& chat, const std::string& argument) {
  chat.session.set_mode(Mode::plan);
  if (!argument.empty()) {
    chat.next_task = {argument, Prompt::Author::person};
  } else if (!chat.plan.empty() && chat.ui.frontend().confirm) {
    chat.ui.say(chat.plan, Tone::markdown);
    review_plan(chat);
  } else {
    return "The mode is plan. Describe the task. Nothing is changed until you approve a plan.";
  }
  return "";
}

}  // namespace tenon::cli
