// The states that llama-server has saved after reading a prompt. Each is a file of the server's,
// and a record of the text that it stands for. They are only a cache: the server compares tokens
// itself, so a record that is wrong costs time and nothing else.
#pragma once

#include "tenon/os/files.hpp"
#include "tenon/providers/local/llama_client.hpp"

namespace tenon {

/// What a server has read. A plain value.
struct ReadText {
  std::string text = {};
  /// The very tokens of the text's first `exact_size` bytes, which end with a reply. A model may
  /// write other tokens than the tokenizer would give for the same text.
  TokenIds tokens = {};
  std::size_t exact_size = 0;

  std::size_t common_size(std::string_view other) const;
};

struct SavedState {
  std::string name;
  bool is_prefix;  ///< It has only the system prompt and the tools, and no conversation.
  std::string checksum;
  ReadText read;
};

/// The states of one engine and model, in a folder that all share, also between processes. Members
/// throw std::system_error.
class SavedStates {
 public:
  static constexpr std::size_t kMaxBytes = 4'000'000'000;
  static constexpr std::size_t kMaxOfEachKind = 32;
  static constexpr std::chrono::days kMaxAge{30};
  /// A template ends a prompt otherwise than the same text inside a later prompt.
  static constexpr std::size_t kEndingSize = 200;

  SavedStates(fs::path folder, const std::string& identity);

  /// For the states of all models. It ignores errors.
  static void enforce_limits(const fs::path& folder);

  std::vector<SavedState> all() const;

  /// For the server to save to. "" if the disk is nearly full.
  std::string new_name() const;
  /// Records a file that the server has written. Removes the states that it extends, and those
  /// that are past the limits.
  void add(const std::string& name, std::size_t size, const ReadText& read, bool is_prefix) const;

  /// Returns false if the file is not as it was saved.
  bool verify(const SavedState& state, const std::stop_token& stop) const;
  void remove(const std::string& name) const;

 private:
  fs::path record_of(const std::string& name) const { return folder_ / (name + ".json"); }

  fs::path folder_;
  std::string key_;
};

/// The state that has most of `text`, or null. Pure.
const SavedState* best_state(const std::vector<SavedState>& states, std::string_view text);

}  // namespace tenon
