#pragma once

#include <mutex>

#include "tenon/providers/local/saved_states.hpp"

namespace tenon {

/// What llama-server has in memory, as far as tenon knows, and how that gets to the disk and back.
/// Use it only while you hold its lock. If saving or restoring fails, the prompt is just read
/// again.
class LlamaSlot {
 public:
  /// Without `states`, other programs use the server too, and it keeps their prompts by itself.
  LlamaSlot(LlamaAddress address, std::optional<SavedStates> states)
      : client_(std::move(address)), states_(std::move(states)) {}

  /// Work in the background gives `preempt`, which is stopped when other work waits. Throws
  /// Interrupted.
  std::unique_lock<std::mutex> lock(const std::stop_token& stop,
                                    const std::optional<std::stop_source>& preempt = {});

  LlamaClient& client() { return client_; }

  /// Restores the saved state that has most of `text`. If `prefix` is not saved yet, reads and
  /// saves it. It is "" if it must not be saved.
  void prepare(const std::string& text, const std::string& prefix, const EventSink& emit,
               const std::stop_token& stop);

  /// Reads the start of a prompt, unless little of it is new.
  void read_ahead(const std::string& text, bool keeps_written, const EventSink& emit,
                  const std::stop_token& stop);

  /// With `keeps_written`, earlier replies keep the tokens that the model wrote.
  TokenIds encode(const std::string& text, bool keeps_written, const std::stop_token& stop);

  /// The server is about to read this prompt.
  void begin_reply(const std::string& text, bool may_save);
  /// `tokens` are those of the prompt and the reply, or none if they are not known.
  void end_reply(const std::string& reply, TokenIds tokens);

  /// For a session that may be resumed.
  void save_conversation(const std::stop_token& stop);

 private:
  /// The one whose exact tokens start `text`, or null.
  const ReadText* written_start_of(std::string_view text) const;
  void hold(std::string text);
  void restore(const SavedState& state, const std::stop_token& stop);
  void save(bool is_prefix, const std::stop_token& stop);
  void read(const std::string& text, bool keeps_written, const EventSink& emit,
            const std::stop_token& stop);

  std::mutex mutex_;
  std::mutex preempt_mutex_;
  std::stop_source preempt_;
  LlamaClient client_;
  std::optional<SavedStates> states_;
  ReadText held_;
  ReadText before_reply_;  ///< For when the latest reply is left out of the history.
  bool has_unsaved_conversation_ = false;
};

}  // namespace tenon
