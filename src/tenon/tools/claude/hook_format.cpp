#include "tenon/tools/claude/hook_format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/claude/tool_names.hpp"

namespace tenon::claude {
namespace {

using Decision = HookOutput::Decision;

constexpr int kBlockingExit = 2;

bool is_about_call(HookEvent event) {
  return event == HookEvent::pre_tool_use || event == HookEvent::post_tool_use ||
         event == HookEvent::post_tool_use_failure;
}

bool can_block(HookEvent event) {
  return event != HookEvent::session_start && event != HookEvent::session_end &&
         event != HookEvent::notification;
}

/// What a matcher is tried on. A regular expression may exclude a name, so it gets no other names
/// than those that its author knew.
std::vector<std::string> match_subjects(const HookInput& input, Dialect dialect, bool is_regex) {
  if (!is_about_call(input.event)) return {input.cause};
  std::vector<std::string> names = names_for(input.tool, input.tool_source);
  if (is_regex && dialect != Dialect::codex) names.resize(1);
  if (!is_regex || dialect == Dialect::tenon) names.push_back(input.tool);
  return names;
}

Json call_fields(const HookInput& input, const SessionFacts& session) {
  const Json tool_input = to_tool_input(input, session.workspace, session.home);
  Json fields = {{"tool_name", names_for(input.tool, input.tool_source).front()},
                 {"tool_input", tool_input},
                 {"tool_use_id", input.call_id}};
  if (input.is_inner) fields["parent_tool_use_id"] = input.parent;
  if (!input.agent.empty())
    fields.update({{"agent_id", input.parent}, {"agent_type", input.agent}});
  if (input.event == HookEvent::post_tool_use)
    fields["tool_response"] = to_tool_response(input, tool_input);
  if (input.event == HookEvent::post_tool_use_failure)
    fields.update({{"error", input.text}, {"is_interrupt", false}});
  return fields;
}

Json event_fields(const HookInput& input, const SessionFacts& session) {
  switch (input.event) {
    case HookEvent::session_start:
      return {{"source", input.cause}};
    case HookEvent::user_prompt_submit:
      return {{"prompt", input.text}};
    case HookEvent::stop:
      return {{"stop_hook_active", input.has_continued}, {"last_assistant_message", input.text}};
    case HookEvent::notification:
      return {{"message", input.text}, {"title", "tenon"}, {"notification_type", input.cause}};
    case HookEvent::pre_compact:
      return {{"trigger", input.cause}, {"custom_instructions", ""}};
    case HookEvent::session_end:
      return {{"reason", input.cause}};
    default:
      return call_fields(input, session);
  }
}

Decision decision_named(const std::string& written) {
  const std::string word = ascii_lower(written);
  if (word.empty()) return Decision::none;
  if (word == "allow" || word == "approve") return Decision::allow;
  if (word == "deny" || word == "block") return Decision::block;
  if (word == "ask" || word == "defer") return Decision::ask;
  throw tool_error("There is no decision \"{}\". Write allow, deny, ask or block.",
                   abbreviate(written, 40));
}

HookOutput read_json_output(const HookInput& input, const Json& printed) {
  const Json& specific = member(printed, "hookSpecificOutput");
  HookOutput output{decision_named(string_member(printed, "decision")),
                    string_member(printed, "reason")};
  output.context = string_member(specific, "additionalContext");
  output.ends_task = member(printed, "continue") == false;
  output.message = string_member(printed, "systemMessage");
  if (output.ends_task)
    output.message = trim(string_member(printed, "stopReason") + " " + output.message);
  if (input.event == HookEvent::pre_tool_use) {
    if (specific.contains("permissionDecision")) {
      output.decision = decision_named(string_member(specific, "permissionDecision"));
      output.reason = string_member(specific, "permissionDecisionReason");
    }
    if (const Json& changed = member(specific, "updatedInput");
        !changed.is_null() && output.decision != Decision::block)
      output.arguments = from_tool_input(input, changed);
  } else if (is_about_call(input.event)) {
    for (const char* key : {"updatedToolOutput", "updatedMCPToolOutput"}) {
      if (!member(specific, key).is_null())
        output.result = from_tool_response(member(specific, key));
    }
  }
  return output;
}

}  // namespace

std::function<bool(const HookInput&)> compile_matcher(const HookCommand& hook) {
  constexpr std::size_t kMaxMatcherBytes = 2000;  // The library compiles it recursively.
  const std::string& matcher = hook.matcher;
  if (matcher.empty() || matcher == "*" || hook.event == HookEvent::stop ||
      hook.event == HookEvent::user_prompt_submit)
    return [](const HookInput&) { return true; };
  if (matcher.size() > kMaxMatcherBytes)
    throw tool_error("Its matcher is longer than {} bytes.", kMaxMatcherBytes);
  const auto is_plain = [](char c) {
    return is_valid_tool_name({&c, 1}) || c == ' ' || c == ',' || c == '|';
  };
  if (std::ranges::all_of(matcher, is_plain)) {
    return [list = replace_all(matcher, ",", "|"),
            dialect = hook.file.dialect](const HookInput& input) {
      const std::vector<std::string> subjects = match_subjects(input, dialect, false);
      return std::ranges::any_of(split(list, '|'), [&](std::string_view name) {
        return std::ranges::count(subjects, trim(name)) > 0;
      });
    };
  }
  try {
    return [regex = std::regex(matcher), dialect = hook.file.dialect](const HookInput& input) {
      return std::ranges::any_of(
          match_subjects(input, dialect, true),
          [&](const std::string& name) { return std::regex_search(name, regex); });
    };
  } catch (const std::regex_error& error) {
    throw tool_error("Its matcher is not a valid regular expression: {}", error.what());
  }
}

Json hook_request(const HookInput& input, const SessionFacts& session) {
  Json request = {{"session_id", session.id},
                  {"transcript_path", session.transcript.string()},
                  {"cwd", session.workspace.string()},
                  {"permission_mode", session.permission_mode},
                  {"model", session.model},
                  {"hook_event_name", name_of(input.event)}};
  request.update(event_fields(input, session));
  return request;
}

HookOutput read_hook_result(const HookInput& input, const HookProcessResult& result) {
  const std::string_view printed = trim(without_bom(result.output));
  const bool blocks = result.status.signal == 0 && result.status.code == kBlockingExit;
  const bool gives_context =
      input.event == HookEvent::session_start || input.event == HookEvent::user_prompt_submit;
  HookOutput output;
  std::string problem;
  bool has_json = false;
  try {
    if (printed.starts_with('{')) {
      output = read_json_output(input, parse_json(printed));
      has_json = true;
    }
  } catch (const std::runtime_error& error) {
    problem = fmt::format("Its JSON output can't be used: {}", error.what());
  }
  if (blocks && can_block(input.event)) {
    output.decision = Decision::block;
    output.arguments.reset();
    if (!is_blank(result.errors)) output.reason = result.errors;
    return output;
  }
  if (!result.status.ok()) {
    problem = fmt::format("It ended with {}. {}", describe(result.status),
                          tail_bytes(trim(result.errors), 1500));
    if (!has_json) throw ToolError(problem);
    output.message = trim(output.message + " " + problem);
  } else if (!has_json && gives_context) {
    output.context = printed;
  } else if (!problem.empty()) {
    throw ToolError(problem);
  }
  return output;
}

}  // namespace tenon::claude
