#include "tenon/core/stop_check.hpp"

#include "tenon/core/text.hpp"

namespace tenon {

std::optional<Objection> check_for_empty_reply(const ProposedStop& proposed) {
  if (!is_blank(proposed.answer)) return std::nullopt;
  if (proposed.objections > 0) {
    throw Error(ErrorKind::provider,
                "The model's reply was empty twice. Try again, or use another model.");
  }
  return Objection{repair("The model's reply was empty, so it is asked again."),
                   "(Your reply was empty. Continue the task: call a tool, or give the answer.)"};
}

std::optional<Objection> check_for_lost_work(const ProposedStop& proposed) {
  constexpr int kMaxInARow = 3;
  constexpr std::size_t kKeptThoughtBytes = 3000;
  const Reply& reply = *proposed.reply;
  if (proposed.objections >= kMaxInARow || (!reply.has_lost_call && !is_blank(proposed.answer)))
    return std::nullopt;
  if (reply.has_lost_call) {
    return Objection{
        repair("The server could not read the model's call, so the model is asked again."),
        "(Your tool call was not run, because it was not valid JSON or was too long. Make it "
        "again. Write a long file in smaller parts.)"};
  }
  // Services reject a reply that is only reasoning, so the model would otherwise start over.
  std::string thought;
  for (const Reasoning* part : reply.message.all<Reasoning>()) thought += part->text;
  return Objection{
      repair("The reply was cut off at the output limit before it had an answer, so the model goes "
             "on."),
      "(Your reply was cut off at the output limit. Think less, and go on: call a tool or give the "
      "answer. Write a long file in smaller parts." +
          (is_blank(thought) ? ""
                             : " Your reasoning so far:\n" +
                                   std::string(tail_bytes(thought, kKeptThoughtBytes))) +
          ")"};
}

}  // namespace tenon
