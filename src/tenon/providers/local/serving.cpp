#include "tenon/providers/local/serving.hpp"

#include "tenon/providers/local/engine_choice.hpp"

namespace tenon {

Announcement::Announcement(const ModelStore& store, const ServedModel& served)
    : path_(store.serving() / (random_hex(12) + ".json")),
      lock_(write_private_file(path_, to_text({{"version", 1},
                                               {"url", served.url},
                                               {"model", served.model},
                                               {"engine", served.engine},
                                               {"gpu", served.has_gpu}}))) {}

Announcement::~Announcement() { try_remove(path_); }

std::vector<ServedModel> served_models(const ModelStore& store) {
  std::vector<ServedModel> served;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(store.serving(), ignored)) {
    if (entry.path().extension() != ".json") continue;
    try {
      const Fd record = open_for_reading(entry.path());
      if (try_lock(record, LockType::shared)) {
        try_remove(entry.path());  // Its writer was killed.
      } else if (const auto json = try_parse_json(read_up_to(record.get(), 4096, "read"))) {
        const std::string engine = string_member(*json, "engine");
        served.push_back({string_member(*json, "url"), string_member(*json, "model"),
                          engine.empty() ? std::string(kOllama) : engine,
                          member(*json, "gpu") == true});
      }
    } catch (const std::system_error&) {  // Its server has just stopped.
    }
  }
  return served;
}

std::string server_url(const std::string& base_url) {
  const std::string url = base_url.substr(0, base_url.find('?'));
  return url.substr(0, url.size() - (url.ends_with("/v1") ? 3 : 0));
}

}  // namespace tenon
