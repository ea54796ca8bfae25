#include "tenon/core/redact_events.hpp"

#include <utility>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

class EventRedactor {
 public:
  EventRedactor(std::shared_ptr<const Redactor> redactor, EventSink emit)
      : redactor_(std::move(redactor)), emit_(std::move(emit)) {}

  void on(const TextEvent& event) {
    release<ReasoningEvent>(redactor_->mask(std::exchange(reasoning_, {})));
    release<TextEvent>(redactor_->mask_settled(text_ += event.text));
  }

  void on(const ReasoningEvent& event) {
    release<ReasoningEvent>(redactor_->mask_settled(reasoning_ += event.text));
  }

  /// Any other event ends the streamed text.
  template <class Typed>
  void on(Typed event) {
    mask(event);
    release<ReasoningEvent>(redactor_->mask(std::exchange(reasoning_, {})));
    release<TextEvent>(redactor_->mask(std::exchange(text_, {})));
    emit_(Event(std::move(event)));
  }

 private:
  template <class Fragment>
  void release(std::string text) const {
    if (!text.empty()) emit_(Fragment{std::move(text)});
  }

  void mask(std::string& text) const { text = redactor_->mask(std::move(text)); }
  void mask(ProgressEvent& event) const { mask(event.message); }
  void mask(CheckEvent& event) const { mask(event.output); }
  static void mask(StepEvent& /*event*/) {}

  void mask(SessionEvent& event) const {
    mask(event.workspace);
    mask(event.model);
  }

  void mask(ToolCall& call) const {
    mask(call.name);
    call.arguments = redactor_->mask_arguments(call.arguments);
  }

  void mask(CallEvent& event) const {
    mask(event.call);
    mask(event.title);
    for (std::string& path : event.paths) mask(path);
  }

  /// The result itself was masked when it was rendered.
  void mask(ResultEvent& event) const { mask(event.tool); }

  /// Masked before it is cut, or the part of a secret after the cut would show.
  void mask(OutputEvent& event) const {
    event.text = tail_bytes(redactor_->mask_settled(event.text), OutputEvent::kMaxBytes);
  }

  void mask(PlanEvent& event) const {
    for (PlanItem& item : event.items) mask(item.text);
  }

  void mask(NoticeEvent& event) {
    event.message = redactor_->mask_message(std::move(event.message));
    if (event.kind != NoticeEvent::Kind::retry) return;
    text_.clear();  // A retry discards the text, which may have broken off inside a secret.
    reasoning_.clear();
  }

  void mask(DoneEvent& event) const {
    TaskState& task = event.task;
    mask(task.goal);
    mask(task.answer);
    if (task.check) mask(task.check->command);
    for (TaskStep& step : task.steps) mask(step.call);
    if (task.error) task.error->reword(redactor_->mask_message(task.error->what()));
  }

  std::shared_ptr<const Redactor> redactor_;
  EventSink emit_;
  std::string text_;
  std::string reasoning_;
};

}  // namespace

EventSink redacting(std::shared_ptr<const Redactor> redactor, EventSink emit) {
  return
      [state = std::make_shared<EventRedactor>(std::move(redactor), std::move(emit))](
          const Event& event) { std::visit([&](const auto& typed) { state->on(typed); }, event); };
}

Asker redacting(std::shared_ptr<const Redactor> redactor, Asker ask) {
  if (!ask) return {};
  return [redactor = std::move(redactor), ask = std::move(ask)](Question question,
                                                                const std::stop_token& stop) {
    for (std::string* text : {&question.preview, &question.caution, &question.always,
                              &question.title, &question.lasting})
      *text = redactor->mask(std::move(*text));
    return ask(question, stop);
  };
}

}  // namespace tenon
