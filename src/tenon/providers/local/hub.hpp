#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "tenon/os/http.hpp"
#include "tenon/providers/local/source.hpp"
#include "tenon/providers/local/store.hpp"

namespace tenon {

/// The model hub at HF_ENDPOINT, or huggingface.co. HF_TOKEN, or else the token that `hf auth
/// login` has saved, is sent only to that host. Members throw Error or Interrupted. Not
/// thread-safe.
class Hub {
 public:
  /// A download fails after this many consecutive attempts without progress.
  static constexpr int kMaxStalledAttempts = 3;

  explicit Hub(const Environment& environment);

  const std::string& url() const { return url_; }

  std::vector<HubFile> files_of(const ModelSource& source, const std::stop_token& stop);

  /// For a small file.
  std::string read(const ModelSource& source, const std::string& name, const std::stop_token& stop);

  /// Downloads a file into the store, resuming an earlier attempt, and returns its SHA-256. The
  /// caller must hold the store's lock.
  std::string download(const ModelSource& source, const HubFile& file, const ModelStore& store,
                       const EventSink& emit, const std::stop_token& stop);

 private:
  HttpRequest request_for(const std::string& path) const;
  /// Every entry, in all folders.
  std::vector<Json> list(const ModelSource& source, const std::stop_token& stop);
  void check(const HttpResponse& response, const std::string& what) const;

  std::string url_;
  std::string token_;
  HttpClient client_;
};

}  // namespace tenon
