#include "tenon/providers/server_facts.hpp"

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/url.hpp"
#include "tenon/providers/local/ollama.hpp"
#include "tenon/providers/local/serving.hpp"
#include "tenon/providers/service_error.hpp"
#include "tenon/providers/wire/request_parts.hpp"

namespace tenon {
namespace {

Json get_from_root(const Endpoint& endpoint, const std::string& path,
                   const Environment& environment, const std::stop_token& stop) {
  const HttpResponse response = HttpClient(environment)
                                    .send({.url = server_url(endpoint.base_url) + path,
                                           .headers = headers_for(endpoint, {}),
                                           .max_silence = std::chrono::seconds(10)},
                                          stop);
  if (!response.ok()) throw_service_error(response, endpoint);
  return json_or_null(response.body);
}

/// Returns the first positive `field` at any depth, skipping the entries of other models.
std::int64_t find_window(const Json& json, const std::string& field, const std::string& model) {
  if (!json.is_structured()) return 0;
  if (const std::string id = string_member(json, "id"); !id.empty() && id != model) return 0;
  if (integer_member(json, field) > 0) return integer_member(json, field);
  for (const Json& child : json) {
    if (const std::int64_t window = find_window(child, field, model)) return window;
  }
  return 0;
}

}  // namespace

std::string only_model(const Endpoint& endpoint, const Environment& environment,
                       const std::stop_token& stop) {
  const Json listing = get_from_root(endpoint, "/v1/models", environment, stop);
  std::vector<std::string> ids;
  for (const Json& model : array_member(listing, "data")) {
    const std::string id = string_member(model, "id");
    if (!id.empty() && !contains(id, "embed")) ids.push_back(id);
  }
  if (ids.size() == 1) return ids.front();
  throw config_error("Name a model with -m or LLM_MODEL_ID. The server at {} has {}.",
                     endpoint.base_url, ids.empty() ? "none" : abbreviate(join(ids, ", "), 1000));
}

std::optional<std::int64_t> served_window(const Endpoint& endpoint, const Environment& environment,
                                          const std::stop_token& stop) {
  const WindowSource& source = endpoint.quirks.window_source;
  std::int64_t window = 0;
  try {
    if (endpoint.quirks.drops_overflow) {
      OllamaClient ollama(server_url(endpoint.base_url));
      if (ollama.answers(stop)) window = ollama.load(endpoint.model, stop);
    } else if (!source.path.empty()) {
      window = find_window(get_from_root(endpoint, source.path, environment, stop), source.field,
                           endpoint.model);
    }
  } catch (const Error&) {  // If the server is really broken, the first request will report it.
  }
  return window > 0 ? std::optional(window) : std::nullopt;
}

bool is_ollama_at(const std::string& base_url, HttpClient& client, const std::stop_token& stop) {
  const std::optional<Url> url = parse_url(base_url);
  if (url && url->port == "11434") return true;
  if (!url || url->scheme != "http" || !base_url.ends_with("/v1")) return false;
  try {
    const HttpResponse response = client.send({.url = server_url(base_url) + "/api/version",
                                               .deadline = Clock::now() + std::chrono::seconds(2)},
                                              stop);
    const Json answer = json_or_null(response.body);
    return response.ok() && answer.size() == 1 && member(answer, "version").is_string();
  } catch (const Error&) {  // The first request will report it.
    return false;
  }
}

}  // namespace tenon
