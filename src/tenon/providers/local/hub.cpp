#include "tenon/providers/local/hub.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/sha256.hpp"
#include "tenon/os/url.hpp"

namespace tenon {
namespace {

/// A partly downloaded file, which is hashed as it grows.
class PartialFile {
 public:
  PartialFile(fs::path path, const std::stop_token& stop)
      : path_(std::move(path)), fd_(open_for_appending(path_)) {
    for_each_chunk(fd_.get(), path_, stop, [this](std::string_view chunk) { count(chunk); });
  }

  void append(std::string_view bytes) {
    write_all(fd_.get(), bytes, path_.native());
    count(bytes);
  }

  void restart() {
    truncate_file(fd_.get(), path_.native());
    hash_ = Sha256();
    size_ = 0;
  }

  const fs::path& path() const { return path_; }
  std::size_t size() const { return size_; }
  std::string digest() { return hash_.finish(); }

 private:
  void count(std::string_view bytes) {
    hash_.add(bytes);
    size_ += bytes.size();
  }

  fs::path path_;
  Fd fd_;
  Sha256 hash_;
  std::size_t size_ = 0;
};

HubFile listed_file(const Json& entry) {
  HubFile file{string_member(entry, "path"),
               static_cast<std::size_t>(std::max<std::int64_t>(0, integer_member(entry, "size"))),
               ascii_lower(string_member(member(entry, "lfs"), "oid"))};
  if (file.sha256.starts_with('*'))
    throw config_error(
        "The hub hides {}, because the model is gated. Accept its terms there, and set HF_TOKEN.",
        file.path);
  // The digest becomes a file's name.
  if (file.sha256.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw Error(ErrorKind::provider, "The hub lists a malformed checksum for " + file.path + ".");
  }
  return file;
}

std::string hub_token(const Environment& environment) {
  const auto first = [&](const char* name, const fs::path& otherwise) {
    return value_of(environment, name).empty() ? otherwise : fs::path(value_of(environment, name));
  };
  const fs::path cache =
      first("XDG_CACHE_HOME", fs::path(value_of(environment, "HOME")) / ".cache");
  const fs::path file = first("HF_TOKEN_PATH", first("HF_HOME", cache / "huggingface") / "token");
  std::string token = value_of(environment, "HF_TOKEN");
  if (token.empty() && file.is_absolute()) token = read_or_empty(file);
  return std::string(split_first_word(trim(without_bom(token))).first);
}

/// The query of the next page's URL, or "". A mirror may name the hub's own host there.
std::string next_page_query(const HttpResponse& response) {
  const std::string link = response.header("link");
  const std::size_t end = link.find(">; rel=\"next\"");
  const std::size_t start = link.rfind('?', end);
  return end == std::string::npos || start == std::string::npos ? ""
                                                                : link.substr(start, end - start);
}

HttpResponse fetch_rest(HttpClient& client, HttpRequest request, const HubFile& file,
                        PartialFile& partial, ProgressMeter& meter, const std::stop_token& stop) {
  request.resume_from = partial.size();
  bool first = true;
  return client.send(request, stop, [&](long status, std::string_view bytes) {
    if (std::exchange(first, false) && status != 206) partial.restart();  // Range was ignored.
    if (partial.size() + bytes.size() > file.size) {
      partial.restart();
      throw task_error(ErrorKind::provider, "The hub sent more of {} than the size that it lists.",
                       file.path);
    }
    partial.append(bytes);
    meter.reach(partial.size());
  });
}

}  // namespace

Hub::Hub(const Environment& environment)
    : url_(without_final_slashes(value_of(environment, "HF_ENDPOINT"))),
      token_(hub_token(environment)),
      client_(environment) {
  if (url_.empty()) url_ = "https://huggingface.co";
}

HttpRequest Hub::request_for(const std::string& path) const {
  HttpRequest request{.url = url_ + escape_path(path), .follow_redirects = true};
  if (!token_.empty()) request.headers.push_back("Authorization: Bearer " + token_);
  return request;
}

void Hub::check(const HttpResponse& response, const std::string& what) const {
  if (response.ok()) return;
  const bool refused = response.status == 401 || response.status == 403;
  throw Error(response.status / 100 == 4 ? ErrorKind::config : ErrorKind::network,
              fmt::format("{} answered {} for {}.{}", url_, response.status, what,
                          refused ? " If the model is private or gated, set HF_TOKEN." : ""));
}

std::vector<Json> Hub::list(const ModelSource& source, const std::stop_token& stop) {
  constexpr int kMaxPages = 100;
  std::vector<Json> entries;
  std::string query = "?recursive=true";
  for (int page = 0; !query.empty(); ++page) {
    if (page == kMaxPages)
      throw config_error("{} has over {} pages of files.", source.repository, kMaxPages);
    HttpRequest request =
        request_for(fmt::format("/api/models/{}/tree/{}", source.repository, source.revision));
    request.url += query;
    const HttpResponse response = client_.send(request, stop);
    check(response, source.repository);
    const Json listing = json_or_null(response.body);
    if (!listing.is_array()) throw Error(ErrorKind::config, url_ + " is not a model hub.");
    entries.insert(entries.end(), listing.begin(), listing.end());
    query = next_page_query(response);
  }
  return entries;
}

std::vector<HubFile> Hub::files_of(const ModelSource& source, const std::stop_token& stop) {
  if (!source.pinned.empty()) return source.pinned;
  const std::vector<Json> entries = list(source, stop);
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const Json& entry : entries) names.push_back(string_member(entry, "path"));
  std::vector<HubFile> files;
  for (const std::string& name :
       source.wanted_file.empty()
           ? choose_model_files(names, source.repository, source.quantisation)
           : parts_of_gguf(source.wanted_file)) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end())
      throw config_error("{} has no file {}. It has: {}", source.repository, name,
                         first_few(names, 40));
    files.push_back(listed_file(entries[static_cast<std::size_t>(found - names.begin())]));
  }
  return files;
}

std::string Hub::read(const ModelSource& source, const std::string& name,
                      const std::stop_token& stop) {
  HttpResponse response = client_.send(
      request_for(fmt::format("/{}/resolve/{}/{}", source.repository, source.revision, name)),
      stop);
  check(response, name);
  return std::move(response.body);
}

std::string Hub::download(const ModelSource& source, const HubFile& file, const ModelStore& store,
                          const EventSink& emit, const std::stop_token& stop) {
  if (!file.sha256.empty() && fs::exists(store.blob(file.sha256))) return file.sha256;
  PartialFile partial(store.partial(file.sha256.empty() ? "unchecked" : file.sha256), stop);
  if (file.sha256.empty() || partial.size() > file.size) partial.restart();

  const HttpRequest request =
      request_for(fmt::format("/{}/resolve/{}/{}", source.repository, source.revision, file.path));
  ProgressMeter meter(emit, "Downloading " + file.path, file.size);
  std::size_t furthest = partial.size();
  for (int stalled = 0; partial.size() < file.size;) {
    try {
      check(fetch_rest(client_, request, file, partial, meter, stop), file.path);
      if (partial.size() < file.size)
        throw Error(ErrorKind::network, "The download was interrupted.");
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::network) throw;
      stalled = partial.size() > furthest ? 0 : stalled + 1;
      furthest = std::max(furthest, partial.size());
      if (stalled == kMaxStalledAttempts) {
        throw task_error(error.kind(), "{} Run tenon again to resume the download.", error.what());
      }
      emit(NoticeEvent{NoticeEvent::Kind::retry, fmt::format("{} Resuming.", error.what())});
      sleep_for(std::chrono::milliseconds(500) * stalled, stop);
    }
  }

  std::string digest = partial.digest();
  if (!file.sha256.empty() && digest != file.sha256) {
    fs::remove(partial.path());
    throw task_error(ErrorKind::provider,
                     "The download of {} is damaged, and was deleted: its SHA-256 checksum "
                     "is {}, not {}.",
                     file.path, digest, file.sha256);
  }
  store.move_in(partial.path(), digest);
  return digest;
}

}  // namespace tenon
