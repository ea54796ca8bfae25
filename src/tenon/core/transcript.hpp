// The history of a conversation, and the view of it that a model gets.
#pragma once

#include <span>
#include <vector>

#include "tenon/core/journal.hpp"
#include "tenon/core/normaliser.hpp"

namespace tenon {

/// Append-only, so that each request extends the previous one. Borrows the journal, if there is
/// one, and passes each new entry to it. Not thread-safe.
class Transcript {
 public:
  explicit Transcript(std::vector<Entry> history = {}, Journal* journal = nullptr);

  /// Gives the entry its number.
  void append(Entry entry);

  /// Without those that a restart has dropped. Valid until the next append.
  std::span<const Entry> entries() const { return entries_; }
  /// It also counts the entries of failed attempts, which `entries` leaves out.
  std::int64_t last_number() const { return last_number_; }

  /// Always equal to `normalise(visible_entries(entries()))`, but updated incrementally.
  const Messages& messages() const { return view_.messages(); }

 private:
  std::vector<Entry> entries_;
  std::int64_t last_number_;
  Journal* journal_;
  Normaliser view_;
};

/// The latest summary, the user's words in its task, and the entries that it does not replace.
/// Reasoning that was signed against the old history is removed. Pure.
std::vector<Entry> visible_entries(std::span<const Entry> history);

/// The same, as `summary` would leave it.
std::vector<Entry> visible_entries(std::span<const Entry> history, const Entry& summary);

/// Runs a Normaliser over the entries. Pure.
Messages normalise(std::span<const Entry> history);

}  // namespace tenon
