#include "tenon/tools/answer/structured_answer.hpp"

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/schema.hpp"
#include "tenon/core/schema_arguments.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/encoding.hpp"
#include "tenon/os/files.hpp"

namespace tenon {
namespace {

constexpr const char* kAnswerTool = "final_answer";
constexpr const char* kAnswerMember = "value";

CheckedSchema read_output_schema(const fs::path& file) {
  constexpr std::size_t kMaxBytes = 1'000'000;
  try {
    // It may be a pipe, as in <(...).
    const std::string bytes = read_up_to(open_for_reading(file).get(), kMaxBytes + 1, "read");
    if (bytes.size() > kMaxBytes)
      throw config_error("It is larger than {}.", human_size(kMaxBytes));
    const std::string text = decode_marked(bytes);
    if (contains(text, kReplacementMark)) throw config_error("Save it as UTF-8.");
    return CheckedSchema(parse_json(text));
  } catch (const std::runtime_error& error) {
    throw config_error("The output schema {} can't be used: {}", file.string(), error.what());
  }
}

/// Services reject a tool whose parameters are alternatives.
bool is_plain_object(const Json& schema) {
  const auto has = [&](const char* key) { return schema.contains(key); };
  return member(schema, "type") == "object" && has("properties") &&
         std::ranges::none_of(std::array{"anyOf", "oneOf", "allOf", "not", "enum", "const"}, has);
}

std::string_view without_code_fence(std::string_view text) {
  text = trim(text);
  if (!text.starts_with("```") || !text.ends_with("\n```")) return text;
  text.remove_prefix(text.find('\n'));
  return text.substr(0, text.size() - 3);
}

bool is_answer_call(const ToolCall* call) { return call->name == kAnswerTool; }

/// How many replies in a row, up to the latest, have called the tool.
int earlier_tries(const Messages& messages) {
  int tries = 0;
  for (std::size_t end = messages.size();
       end >= 2 && messages[end - 1].text().empty() &&
       std::ranges::any_of(messages[end - 2].all<ToolCall>(), is_answer_call);
       end -= 2)
    ++tries;
  return tries;
}

Error no_fitting_answer(const std::string& reason) {
  return task_error(ErrorKind::provider,
                    "In {} tries, the model gave no answer that fits the output schema. {}",
                    StructuredAnswer::kMaxTries, reason);
}

}  // namespace

class StructuredAnswer::Converting final : public Provider {
 public:
  Converting(const StructuredAnswer& owner, std::unique_ptr<Provider> inner)
      : owner_(owner), inner_(std::move(inner)) {}

  Reply complete(const Request& request, const EventSink& emit,
                 const std::stop_token& stop) override {
    Reply reply = inner_->complete(request, emit, stop);
    if (!request.may_call || reply.ending != Reply::Ending::complete ||
        std::ranges::count(request.tools, kAnswerTool, &ToolSpec::name) == 0)
      return reply;
    const std::vector<const ToolCall*> calls = reply.message.all<ToolCall>();
    if (calls.empty()) {
      const Verdict verdict =
          owner_.judge(try_parse_json(without_code_fence(reply.message.text())));
      if (!verdict.answer.empty()) make_answer(reply.message, verdict.answer);
    } else if (calls.size() == 1 && is_answer_call(calls.front())) {
      const Verdict verdict = owner_.judge_call_text(calls.front()->arguments);
      if (verdict.answer.empty() && earlier_tries(request.messages) + 1 >= kMaxTries)
        throw no_fitting_answer(verdict.reason);
      if (verdict.answer.empty()) return reply;
      emit(TextEvent{(reply.message.text().empty() ? "" : "\n") + verdict.answer});
      make_answer(reply.message, verdict.answer);
    }
    return reply;
  }

 private:
  static void make_answer(Message& reply, const std::string& answer) {
    std::erase_if(reply.blocks,
                  [](const Block& block) { return !std::holds_alternative<Reasoning>(block); });
    reply.blocks.emplace_back(Text{answer});
  }

  const StructuredAnswer& owner_;
  std::unique_ptr<Provider> inner_;
};

StructuredAnswer::StructuredAnswer(const fs::path& schema_file,
                                   std::shared_ptr<const Redactor> redactor)
    : redactor_(std::move(redactor)),
      schema_(read_output_schema(schema_file)),
      parameters_(inline_references(schema_.json())),
      is_wrapped_(!is_plain_object(parameters_)) {
  for (const char* key : {"$schema", "$id"}) parameters_.erase(key);
  if (is_wrapped_)
    parameters_ = {{"type", "object"},
                   {"properties", {{kAnswerMember, parameters_}}},
                   {"required", Json::array({kAnswerMember})}};
}

StructuredAnswer::Verdict StructuredAnswer::judge(const std::optional<Json>& value) const {
  if (!value) return {"", "It is not JSON."};
  const Json printed = redactor_->mask_json(*value);
  const std::vector<std::string> problems = schema_.problems_of(printed);
  return {problems.empty() ? to_text(printed) : "", join(problems, " ")};
}

StructuredAnswer::Verdict StructuredAnswer::judge_call_text(const std::string& arguments) const {
  std::optional<Json> parsed = try_parse_json(is_blank(arguments) ? "{}" : arguments);
  if (Verdict verdict = judge_call(parsed); !verdict.answer.empty() || !parsed) return verdict;
  repair_arguments(parameters_, *parsed);
  return judge_call(parsed);
}

StructuredAnswer::Verdict StructuredAnswer::judge_call(const std::optional<Json>& arguments) const {
  if (!arguments || !is_wrapped_) return judge(arguments);
  if (!arguments->contains(kAnswerMember))
    return {"", fmt::format(R"(The argument "{}" is missing.)", kAnswerMember)};
  return judge(std::make_optional<Json>(member(*arguments, kAnswerMember)));
}

Tool StructuredAnswer::tool() const {
  const std::string description =
      "Give the answer, which ends the task. Call it alone, when all other work is done.";
  Tool tool{
      {kAnswerTool, description, parameters_, true}, [this](const Json& arguments) {
        const Verdict verdict = judge_call(std::make_optional<Json>(arguments));
        const std::string message =
            verdict.answer.empty()
                ? "The answer does not fit its schema. " + verdict.reason
                : "The answer was not taken. It must be the only call of its reply, with the names "
                  "and types of its schema. This would fit: " +
                      to_text(arguments);
        return Action{{}, {}, [message](Context&) -> std::string { throw ToolError(message); }};
      }};
  tool.source = "built-in";
  tool.brief.description = description + " Its schema: " + to_text(parameters_);
  return tool;
}

std::string StructuredAnswer::instructions() {
  return fmt::format("If you have the tool {}, give your answer only through it.", kAnswerTool);
}

std::unique_ptr<Provider> StructuredAnswer::wrap(std::unique_ptr<Provider> inner) const {
  return std::make_unique<Converting>(*this, std::move(inner));
}

StopCheck StructuredAnswer::stop_check() const {
  return [this](const ProposedStop& proposed) -> std::optional<Objection> {
    const Verdict verdict = judge(try_parse_json(without_code_fence(proposed.answer)));
    if (!verdict.answer.empty()) return std::nullopt;
    if (proposed.objections + 1 >= kMaxTries) throw no_fitting_answer(verdict.reason);
    return Objection{
        {NoticeEvent::Kind::retry, "The answer does not fit the output schema. " + verdict.reason},
        fmt::format("(That answer can't be used. {} Give it by calling {}.)", verdict.reason,
                    kAnswerTool),
        {kAnswerTool}};
  };
}

}  // namespace tenon
