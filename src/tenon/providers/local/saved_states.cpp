#include "tenon/providers/local/saved_states.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>

#include "tenon/core/text.hpp"
#include "tenon/os/sha256.hpp"
#include "tenon/providers/local/store.hpp"

namespace tenon {
namespace {

constexpr int kStateRecordVersion = 1;
constexpr std::string_view kPrefixKind = "-prefix-";

/// The server would take damaged numbers, and the model would then write nonsense.
std::string checksum_of(const fs::path& file, const std::stop_token& stop) {
  XXH64_hash_t sum = 0;
  for_each_chunk(open_for_reading(file).get(), file, stop, [&](std::string_view chunk) {
    sum = XXH3_64bits_withSeed(chunk.data(), chunk.size(), sum);
  });
  return fmt::format("{:016x}", sum);
}

std::optional<SavedState> read_state_record(const fs::path& path) {
  constexpr std::size_t kMaxRecordBytes = 50'000'000;
  try {
    const Json record = parse_json(read_small_file(path, kMaxRecordBytes).value_or(""));
    if (member(record, "version") != kStateRecordVersion) return std::nullopt;
    const ReadText read{record.at("text"), record.at("tokens"), record.at("exact_size")};
    // Wrong tokens would go to the model.
    if (record.at("own_checksum") != sha256(to_text({read.text, read.tokens, read.exact_size})))
      return std::nullopt;
    return SavedState{path.stem(), contains(path.stem().native(), kPrefixKind),
                      record.at("checksum"), read};
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace

std::size_t ReadText::common_size(std::string_view other) const {
  return static_cast<std::size_t>(std::ranges::mismatch(text, other).in1 - text.begin());
}

SavedStates::SavedStates(fs::path folder, const std::string& identity)
    : folder_(std::move(folder)), key_(sha256(identity).substr(0, 16)) {
  make_private_folders(folder_);
}

std::vector<SavedState> SavedStates::all() const {
  std::vector<SavedState> states;
  for (const fs::path& path : newest_first(folder_)) {
    if (path.extension() != ".json" || !path.filename().native().starts_with(key_)) continue;
    if (std::optional<SavedState> state = read_state_record(path))
      states.push_back(std::move(*state));
  }
  return states;
}

std::string SavedStates::new_name() const {
  return fs::space(folder_).available < kMaxBytes / 2 ? "" : "new-" + random_hex(12);
}

void SavedStates::add(const std::string& name, std::size_t size, const ReadText& read,
                      bool is_prefix) const {
  const fs::path file = folder_ / name;
  if (fs::file_size(file) != size) return remove(name);
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  for (const SavedState& older : all()) {
    if (!older.is_prefix && !is_prefix &&
        older.read.common_size(read.text) + kEndingSize >= older.read.text.size() &&
        older.read.common_size(read.text) >= older.read.exact_size)
      remove(older.name);
  }
  const std::string kept =
      key_ + std::string(is_prefix ? kPrefixKind : "-session-") + random_hex(12);
  fs::rename(file, folder_ / kept);
  write_private_file(
      record_of(kept),
      to_text({{"version", kStateRecordVersion},
               {"checksum", checksum_of(folder_ / kept, {})},
               {"own_checksum", sha256(to_text({read.text, read.tokens, read.exact_size}))},
               {"text", read.text},
               {"tokens", read.tokens},
               {"exact_size", read.exact_size}}));
  enforce_limits(folder_);
}

bool SavedStates::verify(const SavedState& state, const std::stop_token& stop) const {
  const fs::path file = folder_ / state.name;
  if (!path_exists(file) || checksum_of(file, stop) != state.checksum) return false;
  fs::last_write_time(file, fs::file_time_type::clock::now());  // Cleanup keeps recent files.
  return true;
}

void SavedStates::remove(const std::string& name) const {
  try_remove(record_of(name));
  try_remove(folder_ / name);
}

/// Prefixes get their room first, since every new session needs one.
void SavedStates::enforce_limits(const fs::path& folder) {
  const auto is_prefix = [](const fs::path& path) {
    return contains(path.filename().native(), kPrefixKind);
  };
  std::vector<fs::path> files = newest_first(folder);
  std::stable_partition(files.begin(), files.end(), is_prefix);
  std::size_t bytes = 0;
  std::map<bool, std::size_t> counts;
  for (const fs::path& file : files) {
    std::error_code gone;
    const auto age = fs::file_time_type::clock::now() - fs::last_write_time(file, gone);
    const std::size_t size = fs::file_size(file, gone);
    if (gone) continue;
    const fs::path record = fs::path(file).replace_extension(".json");
    if (!path_exists(record) || !path_exists(folder / file.stem())) {
      if (age > std::chrono::hours(1)) try_remove(file);  // Its writer was killed.
    } else if (file.has_extension()) {
      continue;
    } else if (age > kMaxAge || bytes + size > kMaxBytes ||
               ++counts[is_prefix(file)] > kMaxOfEachKind) {
      try_remove(record);
      try_remove(file);
    } else {
      bytes += size;
    }
  }
}

const SavedState* best_state(const std::vector<SavedState>& states, std::string_view text) {
  // Some models can't go back in what they have read. So a state that goes further than the text
  // must have much more of it than one that does not.
  constexpr std::size_t kGoingBack = 1000;
  const SavedState* best = nullptr;
  std::size_t best_worth = 0;
  for (const SavedState& state : states) {
    const std::size_t common = state.read.common_size(text);
    const bool is_whole =
        common + (state.is_prefix ? 0 : SavedStates::kEndingSize) >= state.read.text.size() &&
        common >= state.read.exact_size;
    const std::size_t worth = is_whole ? common : common - std::min(common, kGoingBack);
    if (worth <= best_worth) continue;
    best = &state;
    best_worth = worth;
  }
  return best;
}

}  // namespace tenon
