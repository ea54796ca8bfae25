#include "tenon/sandbox/secret_files.hpp"

#include <fcntl.h>

#include <algorithm>

#include "tenon/core/text.hpp"
#include "tenon/os/file_identity.hpp"
#include "tenon/os/git_repository.hpp"
#include "tenon/os/sha256.hpp"
#include "tenon/sandbox/guarded_names.hpp"
#include "tenon/sandbox/stand_in.hpp"

namespace tenon {
namespace {

constexpr std::string_view kRecordHeader = "tenon hidden files 1\n";
constexpr std::size_t kMaxRecordBytes = 64'000'000;

bool has_guarded_name(std::string_view path) {
  return secret_likelihood(path) != SecretLikelihood::none ||
         std::ranges::any_of(split(path, '/'), is_read_only_name);
}

}  // namespace

SecretFiles::SecretFiles(fs::path record, CallTimes was_in_call, std::shared_ptr<Redactor> redactor)
    : record_path_(std::move(record)),
      was_in_call_(std::move(was_in_call)),
      redactor_(std::move(redactor)) {}

bool SecretFiles::must_hide(const Workspace& tree, const InsidePath& path,
                            std::string_view first_bytes) {
  for (const std::string& value : secret_values_in(first_bytes)) redactor_->add_from_file(value);
  const std::optional<FileStatus> status = tree.status(path);
  if (!status) return false;
  const fs::path whole = tree.root() / path.text;
  const std::string identity = file_identity(whole);
  const std::array keys = {sha256(whole.native()),
                           sha256(identity.empty() ? std::to_string(status->inode) : identity)};

  const std::lock_guard lock(mutex_);
  read_record();
  const IndexedFile* indexed = index_entry(whole);
  // Commands see a stand-in, so only the user's git can have indexed the real file.
  if (indexed != nullptr && indexed->matches(*status)) return false;
  const bool was_hidden = recorded_.contains(keys[0]) || recorded_.contains(keys[1]);
  if (!was_hidden && (indexed != nullptr || is_in_dependency_folder(path.text) ||
                      was_made_by_agent(whole, *status)))
    return false;
  for (const std::string& key : keys) record(key);
  return true;
}

/// A command can't set either time. The second shows that nobody has changed the file since.
bool SecretFiles::was_made_by_agent(const fs::path& path, const FileStatus& status) const {
  const std::int64_t changed = nanoseconds(status.changed);
  const auto is_doubtful = [&](const LongCommand& command) {
    return command.started <= changed && changed <= command.ended &&
           is_dotenv_path(path.native()) && !contains(command.text, path.filename().native());
  };
  return was_in_call_(birth_time(path)) && was_in_call_(changed) &&
         std::ranges::none_of(long_commands_, is_doubtful);
}

void SecretFiles::add_long_command(std::int64_t started, std::int64_t ended, std::string command) {
  const std::lock_guard lock(mutex_);
  long_commands_.push_back({started, ended, std::move(command)});
}

bool SecretFiles::is_tracked(const fs::path& path) {
  const std::lock_guard lock(mutex_);
  return index_entry(path) != nullptr;
}

bool SecretFiles::was_in_call(std::int64_t time) {
  const std::lock_guard lock(mutex_);
  return was_in_call_(time);
}

/// For a folder, it returns the first entry beneath it.
const IndexedFile* SecretFiles::index_entry(const fs::path& path) {
  const fs::path worktree = worktree_above(path);
  const auto status = status_at(AT_FDCWD, git_folder_of(worktree) / "index");
  if (!status) return nullptr;
  Index& index = indexes_[worktree];
  if (const std::pair version(status->inode, nanoseconds(status->changed));
      version != index.version) {
    index = {version, read_git_index(worktree, has_guarded_name)};
    std::erase_if(index.files, [](const auto& file) { return file.second.is_announced; });
  }
  const std::string name = path.lexically_relative(worktree);
  if (const auto file = index.files.find(name); file != index.files.end()) return &file->second;
  const auto beneath = index.files.lower_bound(name + "/");
  return fs::is_directory(path) && beneath != index.files.end() &&
                 beneath->first.starts_with(name + "/")
             ? &beneath->second
             : nullptr;
}

/// Another session may have added to it.
void SecretFiles::read_record() {
  const auto status = status_at(AT_FDCWD, record_path_);
  if (!status || std::exchange(record_bytes_, status->size) == status->size) return;
  const std::string text =
      read_up_to(open_for_reading(record_path_).get(), kMaxRecordBytes, record_path_.native());
  for (const std::string_view line : split(text, '\n')) recorded_.emplace(line);
}

void SecretFiles::record(const std::string& key) {
  if (!recorded_.insert(key).second) return;
  try {
    make_private_folders(record_path_.parent_path());
    const std::string line = std::string(record_bytes_ == 0 ? kRecordHeader : "") + key + "\n";
    write_all(open_for_appending(record_path_).get(), line, record_path_.native());
    record_bytes_ += line.size();
  } catch (const std::system_error&) {  // It stays hidden for this session all the same.
  }
}

}  // namespace tenon
