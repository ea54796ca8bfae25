#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>

#include "tenon/core/images.hpp"
#include "tenon/core/message_fold.hpp"
#include "tenon/core/provider.hpp"
#include "tenon/core/transcript.hpp"

namespace tenon {

/// Is told of each compaction. Both functions may be empty.
struct CompactionWatcher {
  std::function<bool(bool is_manual, const std::stop_token&)> allows = {};
  /// Returns text that the summary's entry gets too, or "".
  std::function<std::string(const std::stop_token&)> reminder = {};
};

/// Sends a transcript to a model, and compacts it first if the request would nearly fill the
/// model's context window.
///
/// A compaction deletes nothing. It appends one summary entry, and later requests show that entry
/// in place of the older ones. It works in three steps:
///  1. Choose what stays unchanged: the current prompt, what the user has said since, and as many
///     of the latest steps as fit in a quarter of the free room. A call stays with its result.
///  2. Ask the model to summarise the rest. The user's earlier words and the latest plan are copied
///     into the entry as well, because a small model's summary may lose them.
///  3. Append the entry. If there is no summary, the old steps are dropped without one, but that is
///     stored only once the smaller request has reached the model.
///
/// Sizes are estimates, corrected by the token counts that the service reports. If the service
/// still reports an overflow, the window is lowered and the transcript is compacted again.
///
/// Borrows the provider and the transcript. Not thread-safe.
class ContextWindow {
 public:
  /// The limit for one request. One more overflow fails the task.
  static constexpr int kMaxOverflows = 4;

  /// `preamble` starts every summary, as it started the conversation.
  ContextWindow(Provider& provider, Transcript& transcript, std::int64_t tokens,
                std::string preamble, CompactionWatcher watcher = {})
      : provider_(provider),
        transcript_(transcript),
        tokens_(tokens),
        preamble_(std::move(preamble)),
        watcher_(std::move(watcher)) {}

  /// Sets everything in a request except the messages. The tools must outlive this.
  void set_frame(Request frame);
  void set_sample(int sample) { frame_.sample = sample; }

  void set_preamble(std::string preamble) { preamble_ = std::move(preamble); }

  /// Adds the tokens used, including those for summaries, to `usage`.
  Reply complete(bool may_call, std::vector<std::string> required_tools, Usage& usage,
                 const EventSink& emit, const std::stop_token& stop);

  /// Compacts whether or not it is needed. False if the request can't be made smaller.
  bool compact_now(const EventSink& emit, const std::stop_token& stop);

  Request next_request() const;
  /// About how many tokens the next request would have.
  std::int64_t tokens_used() const { return expected_tokens(next_request()); }

  /// The window's size. It is lowered when the service reports an overflow.
  std::int64_t tokens() const { return tokens_; }

 private:
  struct CompactionArgs {
    Request& request;
    Usage& usage;
    const EventSink& emit;
    const std::stop_token& stop;
    /// A compaction without a summary. It is stored only if it helps, so an outage drops nothing.
    std::optional<Entry>& tentative;
    bool is_manual = false;
  };

  std::int64_t estimate(const Messages& messages) const;  ///< Includes the frame.

  /// The size at which to compact. The rest is reserved for the reply and for estimation error.
  std::int64_t threshold(const Request& request) const;

  std::int64_t expected_tokens(const Request& request) const;
  std::int64_t unavoidable_tokens() const;
  std::int64_t image_budget() const { return tokens_ / 4; }
  /// The ratio of the service's token count to the estimate.
  double tokenizer_scale(const Request& request) const;
  bool would_shrink(const Request& request, const Entry& summary) const;
  Messages messages_after(Entry summary) const;
  void lower_after_overflow(const Request& request);

  /// False, with nothing changed, if the request can't be made smaller.
  bool compact(const CompactionArgs& args);
  std::optional<std::string> summarise(std::span<const Entry> older, std::int64_t summary_tokens,
                                       const CompactionArgs& args);
  Entry summary_entry(const Request& request, const Compaction& compaction,
                      const std::string& summary, std::int64_t room) const;

  Provider& provider_;
  Transcript& transcript_;
  std::int64_t tokens_;
  std::string preamble_;
  CompactionWatcher watcher_;
  bool lowered_ = false;
  Request frame_;
  std::int64_t frame_tokens_ = 0;
  mutable MessageFold<std::int64_t> message_tokens_;
  mutable ImageFinder images_;
};

}  // namespace tenon
