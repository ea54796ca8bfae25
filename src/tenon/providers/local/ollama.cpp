#include "tenon/providers/local/ollama.hpp"

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/providers/service_error.hpp"
#include "tenon/providers/wire/wire.hpp"

namespace tenon {
namespace {

Json checked_body(const HttpResponse& response, std::string_view doing) {
  std::optional<Json> body = try_parse_json(response.body);
  if (!response.ok() || !body || !member(*body, "error").is_null()) {
    throw task_error(ErrorKind::provider, "Ollama could not {}: {}", doing,
                     service_message(response.body));
  }
  return std::move(*body);
}

/// Returns the messages in Chat Completions format, but with each call's arguments as an object.
Json native_messages(const Request& request) {
  Json messages = chat_messages({}, request);
  for (Json& message : messages) {
    if (!message.contains("tool_calls")) continue;
    for (Json& call : message["tool_calls"]) {
      Json& function = call["function"];
      function["arguments"] = parse_json(string_member(function, "arguments"));
    }
  }
  return messages;
}

Json one_token_request(const std::string& model, const Request& request) {
  Json body = {{"model", model},
               {"messages", native_messages(request)},
               {"stream", false},
               {"truncate", false},
               {"options", {{"num_predict", 1}}}};
  if (request.may_call && !request.tools.empty()) body["tools"] = chat_tools({}, request.tools);
  return body;
}

}  // namespace

HttpResponse OllamaClient::post(const std::string& path, const Json& body,
                                const std::stop_token& stop) {
  return client_.send({.url = url_ + path, .json = to_text(body), .max_silence = kMaxLocalSilence},
                      stop);
}

std::string OllamaClient::version(const std::stop_token& stop) {
  try {
    const HttpResponse response =
        client_.send({.url = url_ + "/api/version", .max_silence = std::chrono::seconds(5)}, stop);
    return response.ok() ? response.body : "";
  } catch (const Error&) {
    return "";
  }
}

std::optional<ModelInfo> OllamaClient::show(const std::string& model, const std::stop_token& stop) {
  const HttpResponse response = post("/api/show", {{"model", model}}, stop);
  if (response.status == 404) return std::nullopt;
  const Json body = checked_body(response, "read the model");
  const Json& details = member(body, "model_info");
  const Json& capabilities = array_member(body, "capabilities");
  const std::string chat_template = string_member(body, "template");
  return ModelInfo{string_member(details, "general.architecture"),

                   trim(chat_template) != "{{ .Prompt }}" ||
                       contains(string_member(body, "modelfile"), "\nRENDERER "),
                   std::count(capabilities.begin(), capabilities.end(), "tools") > 0,
                   std::count(capabilities.begin(), capabilities.end(), "thinking") > 0};
}

void OllamaClient::create(const std::string& model, Json recipe, const std::stop_token& stop) {
  recipe["model"] = model;
  recipe["stream"] = false;
  checked_body(post("/api/create", recipe, stop), "import the model");
}

Json OllamaClient::running(const std::stop_token& stop) {
  return array_member(checked_body(client_.send({url_ + "/api/ps"}, stop), "list its models"),
                      "models");
}

std::int64_t OllamaClient::load(const std::string& model, const std::stop_token& stop) {
  checked_body(post("/api/generate", {{"model", model}, {"stream", false}}, stop),
               "load the model");
  // Models with the same weights share a runner, which is listed under the name of the first.
  std::int64_t smallest = 0;
  for (const Json& entry : running(stop)) {
    const std::int64_t window = integer_member(entry, "context_length");
    if (string_member(entry, "name") == model && window > 0) return window;
    if (smallest == 0 || window < smallest) smallest = window;
  }
  if (smallest > 0) return smallest;
  throw config_error(
      "This Ollama does not report the model's context window. Update it to 0.24 or later.");
}

std::string OllamaClient::loaded_model(const std::stop_token& stop) {
  const Json models = running(stop);
  return models.empty() ? "" : string_member(models.front(), "name");
}

bool OllamaClient::uses_gpu(const std::stop_token& stop) {
  return std::ranges::any_of(running(stop),
                             [](const Json& one) { return integer_member(one, "size_vram") > 0; });
}

std::string OllamaClient::render(const std::string& model, const Request& request,
                                 const std::stop_token& stop) {
  Json body = one_token_request(model, request);
  body["_debug_render_only"] = true;
  return string_member(
      member(checked_body(post("/api/chat", body, stop), "write the prompt"), "_debug_info"),
      "rendered_template");
}

std::int64_t OllamaClient::count_tokens(const std::string& model, const Request& request,
                                        const std::stop_token& stop) {
  const HttpResponse response = post("/api/chat", one_token_request(model, request), stop);
  if (!response.ok()) throw_service_error(response);
  return integer_member(checked_body(response, "read the prompt"), "prompt_eval_count");
}

}  // namespace tenon
