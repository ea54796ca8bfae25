#include "tenon/providers/local/llama_slot.hpp"

#include <algorithm>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

// In bytes of text. Less than these is read about as fast as a state is loaded or saved.
constexpr std::size_t kWorthRestoring = 40;
constexpr std::size_t kWorthReadingAhead = 500;
constexpr std::size_t kWorthSaving = 1000;

}  // namespace

std::unique_lock<std::mutex> LlamaSlot::lock(const std::stop_token& stop,
                                             const std::optional<std::stop_source>& preempt) {
  std::unique_lock held(mutex_, std::defer_lock);
  while (true) {
    {
      const std::lock_guard guard(preempt_mutex_);
      if (held.try_lock()) {
        preempt_ = preempt.value_or(std::stop_source());
        return held;
      }
      if (!preempt) preempt_.request_stop();
    }
    sleep_for(std::chrono::milliseconds(5), stop);
  }
}

const ReadText* LlamaSlot::written_start_of(std::string_view text) const {
  for (const ReadText* known : {&held_, &before_reply_}) {
    if (known->exact_size > 0 && known->common_size(text) >= known->exact_size) return known;
  }
  return nullptr;
}

void LlamaSlot::hold(std::string text) {
  const ReadText* start = written_start_of(text);
  if (start != &held_) held_ = start == nullptr ? ReadText() : *start;
  held_.text = std::move(text);
}

void LlamaSlot::prepare(const std::string& text, const std::string& prefix, const EventSink& emit,
                        const std::stop_token& stop) {
  const std::size_t common = held_.common_size(text);
  if (!states_ || text.size() - common < kWorthReadingAhead) return;
  const std::vector<SavedState> saved = states_->all();
  const SavedState* best = best_state(saved, text);
  const bool restores = best != nullptr && best->read.common_size(text) > common + kWorthRestoring;
  if (held_.text.size() - common > kWorthSaving) save_conversation(stop);
  if (restores) restore(*best, stop);

  const auto is_this_prefix = [&](const SavedState& one) {
    return one.is_prefix && one.read.text == prefix;
  };
  if (prefix.size() < kWorthSaving || !text.starts_with(prefix) ||
      held_.common_size(text) > prefix.size() + kWorthReadingAhead ||
      std::ranges::any_of(states_->all(), is_this_prefix))
    return;
  read(prefix, false, emit, stop);
  save(true, stop);
}

void LlamaSlot::restore(const SavedState& state, const std::stop_token& stop) {
  if (!states_) return;
  try {
    if (!states_->verify(state, stop)) return states_->remove(state.name);
    held_ = {};
    has_unsaved_conversation_ = false;
    client_.restore(state.name, stop);
    held_ = state.read;
  } catch (const Interrupted&) {
    throw;
  } catch (const std::runtime_error&) {
    states_->remove(state.name);
  }
}

void LlamaSlot::save(bool is_prefix, const std::stop_token& stop) {
  if (!states_) return;
  std::string name;
  try {
    name = states_->new_name();
    if (!name.empty()) states_->add(name, client_.save(name, stop), held_, is_prefix);
  } catch (const Interrupted&) {
    throw;
  } catch (const std::runtime_error&) {
    if (!name.empty()) states_->remove(name);
  }
}

void LlamaSlot::save_conversation(const std::stop_token& stop) {
  if (std::exchange(has_unsaved_conversation_, false) && held_.text.size() >= kWorthSaving)
    save(false, stop);
}

TokenIds LlamaSlot::encode(const std::string& text, bool keeps_written,
                           const std::stop_token& stop) {
  const ReadText* start = keeps_written ? written_start_of(text) : nullptr;
  if (start == nullptr) return client_.tokenize(text, true, stop);
  TokenIds tokens = start->tokens;
  std::ranges::copy(client_.tokenize(std::string_view(text).substr(start->exact_size), false, stop),
                    std::back_inserter(tokens));
  return tokens;
}

void LlamaSlot::read_ahead(const std::string& text, bool keeps_written, const EventSink& emit,
                           const std::stop_token& stop) {
  if (text.size() - held_.common_size(text) >= kWorthReadingAhead)
    read(text, keeps_written, emit, stop);
}

void LlamaSlot::read(const std::string& text, bool keeps_written, const EventSink& emit,
                     const std::stop_token& stop) {
  TokenIds tokens = encode(text, keeps_written, stop);
  if (tokens.size() < 2) return;
  tokens.pop_back();  // It may merge with what follows, and a request must add at least one.
  const std::size_t start = held_.common_size(text);
  has_unsaved_conversation_ = false;  // It may now have a secret.
  hold(std::string(head_bytes(text, start)));
  const EventSink follow = [&](const Event& event) {
    const auto* progress = std::get_if<ProgressEvent>(&event);
    if (progress == nullptr) return;
    // The server keeps this much if the reading is interrupted.
    hold(std::string(
        head_bytes(text, start + (text.size() - start) * progress->done / progress->total)));
    emit(event);
  };
  client_.complete({{"prompt", tokens}, {"n_predict", 0}}, follow, stop);
  hold(text);
}

void LlamaSlot::begin_reply(const std::string& text, bool may_save) {
  hold(text);
  before_reply_ = held_;
  has_unsaved_conversation_ = may_save;
}

void LlamaSlot::end_reply(const std::string& reply, TokenIds tokens) {
  held_.text += reply;
  if (tokens.empty()) return;
  held_.tokens = std::move(tokens);
  held_.exact_size = held_.text.size();
}

}  // namespace tenon
