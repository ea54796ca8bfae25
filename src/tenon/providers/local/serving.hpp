// Other runs find a `tenon serve` by a record in the store, which is valid while it is locked.
#pragma once

#include <string>
#include <vector>

#include "tenon/providers/local/store.hpp"

namespace tenon {

struct ServedModel {
  std::string url;  ///< The server's, without `/v1`.
  std::string model;
  std::string engine;
  bool has_gpu = false;  ///< It is known only for llama.cpp.
};

/// Makes a server known to other runs while this object exists.
class Announcement {
 public:
  Announcement(const ModelStore& store, const ServedModel& served);
  Announcement(const Announcement&) = delete;
  Announcement& operator=(const Announcement&) = delete;
  ~Announcement();

 private:
  fs::path path_;
  Fd lock_;
};

std::vector<ServedModel> served_models(const ModelStore& store);

/// A base URL without its `/v1`.
std::string server_url(const std::string& base_url);

}  // namespace tenon
