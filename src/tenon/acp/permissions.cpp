#include "tenon/acp/permissions.hpp"

#include <algorithm>

#include "tenon/acp/call_content.hpp"
#include "tenon/os/files.hpp"

namespace tenon::acp {
namespace {

Json permission_option(const char* id, const std::string& name, const char* kind) {
  return {{"optionId", id}, {"name", name}, {"kind", kind}};
}

}  // namespace

std::string Permissions::choose(const Json& call, const Json& options,
                                const std::stop_token& stop) {
  const Json result =
      client_.request("session/request_permission",
                      {{"sessionId", session_}, {"toolCall", call}, {"options", options}}, stop);
  const Json& outcome = member(result, "outcome");
  if (string_member(outcome, "outcome") == "cancelled") throw Interrupted();
  const std::string chosen = string_member(outcome, "optionId");
  const auto is_chosen = [&](const Json& option) { return option["optionId"] == chosen; };
  return std::ranges::any_of(options, is_chosen) ? chosen : "";
}

Answer Permissions::ask(const Question& question, const std::string& path,
                        const std::stop_token& stop) {
  Json call = call_heading(question.call_id, question.tool, question.kind, question.title);
  call.update({{"status", "pending"}, {"content", question_items(question, path)}});
  if (!path.empty()) call["locations"].push_back({{"path", path}});
  Json options = Json::array({permission_option("allow", "Allow", "allow_once")});
  if (!question.always.empty())
    options.push_back(permission_option("always", "Allow " + question.always + " in this session",
                                        "allow_always"));
  if (!question.lasting.empty())
    options.push_back(permission_option(
        "save", "Allow " + question.lasting + " in this workspace from now on", "allow_always"));
  options.push_back(permission_option("reject", "Reject", "reject_once"));
  const std::string chosen = choose(call, options, stop);
  if (chosen == "always") return {Answer::always};
  if (chosen == "save") return {Answer::permanently};
  return {chosen == "allow" ? Answer::yes : Answer::no};
}

bool Permissions::decide(const std::string& title, const std::string& details, const Json& options,
                         const std::stop_token& stop) {
  const std::string id = "question_" + random_hex(8);
  Json call = call_heading(id, "", ActionKind::other, title);
  call.update({{"status", "pending"}, {"content", Json::array({markdown_item(fenced(details))})}});
  client_.update(session_, "tool_call", call);
  const auto show_end = [&](bool is_allowed) {
    client_.update(session_, "tool_call_update",
                   {{"toolCallId", id}, {"status", is_allowed ? "completed" : "failed"}});
    return is_allowed;
  };
  try {
    return show_end(choose(call, options, stop) == "allow");
  } catch (const Interrupted&) {
    show_end(false);
    throw;
  }
}

bool Permissions::confirm(const std::string& title, const std::string& details,
                          const std::stop_token& stop) {
  return decide(title, details,
                Json::array({permission_option("allow", "Yes", "allow_once"),
                             permission_option("reject", "No", "reject_once")}),
                stop);
}

bool Permissions::ask_for_trust(const std::string& description, const std::stop_token& stop) {
  if (client_.has_declined(description)) return false;
  const bool is_trusted = decide(
      "Trust this folder's settings?",
      description + "They can choose where your key and files go, and what runs.",
      Json::array({permission_option("allow", "Trust them, until they change", "allow_always"),
                   permission_option("reject", "Go on without them", "reject_once")}),
      stop);
  if (!is_trusted) client_.decline(description);
  return is_trusted;
}

}  // namespace tenon::acp
