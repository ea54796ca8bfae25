#include "tenon/providers/local/llama_client.hpp"

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/sse.hpp"
#include "tenon/providers/service_error.hpp"

namespace tenon {
namespace {

void add_token_ids(const Json& holder, TokenIds& ids) {
  for (const Json& id : array_member(holder, "tokens")) {
    if (id.is_number_integer()) ids.push_back(id);
  }
}

/// Says nothing if the rest of the prompt is short.
void report_reading(const Json& progress, const EventSink& emit) {
  constexpr std::int64_t kLongPrompt = 200;
  const std::int64_t cached = integer_member(progress, "cache");
  const std::int64_t total = integer_member(progress, "total") - cached;
  const std::int64_t done = integer_member(progress, "processed") - cached;
  if (total < kLongPrompt || done < 0 || done > total) return;
  ProgressEvent event{"Reading the prompt", static_cast<std::size_t>(done),
                      static_cast<std::size_t>(total), "tokens"};
  if (done > 0)
    event.seconds_left = ((total - done) * integer_member(progress, "time_ms") / done + 999) / 1000;
  emit(event);
}

void read_ending(const Json& event, Completion& completion) {
  const std::string cause = string_member(event, "stop_type");
  completion.is_cut_off = cause == "limit";
  completion.usage = {integer_member(event, "tokens_evaluated"),
                      integer_member(event, "tokens_predicted"),
                      integer_member(member(event, "timings"), "cache_n")};
  // No event is sent for a token that ends inside a character.
  if (std::ssize(completion.tokens) != completion.usage.output_tokens) completion.tokens.clear();
  if (cause == "eos" && !completion.tokens.empty()) completion.tokens.pop_back();
}

}  // namespace

HttpRequest LlamaClient::request_to(const std::string& path,
                                    std::optional<std::string> body) const {
  return {.url = address_.url + path,
          .json = std::move(body),
          .max_silence = kMaxLocalSilence,
          .deadline = deadline_,
          .unix_socket = address_.socket};
}

Json LlamaClient::post(const std::string& path, std::string body, const std::stop_token& stop) {
  const HttpResponse response = client_.send(request_to(path, std::move(body)), stop);
  if (!response.ok()) throw_service_error(response);
  return json_or_null(response.body);
}

Json LlamaClient::properties(const std::stop_token& stop) {
  HttpRequest request = request_to("/props", std::nullopt);
  request.max_silence = std::chrono::seconds(5);
  try {
    Json answer = json_or_null(client_.send(request, stop).body);
    return answer.contains("default_generation_settings") ? answer : Json();
  } catch (const Error&) {
    return nullptr;
  }
}

std::string LlamaClient::render(const std::string& chat_body, const std::stop_token& stop) {
  return string_member(post("/apply-template", chat_body, stop), "prompt");
}

TokenIds LlamaClient::tokenize(std::string_view text, bool is_start, const std::stop_token& stop) {
  TokenIds ids;
  add_token_ids(post("/tokenize", to_text({{"content", text}, {"add_special", is_start}}), stop),
                ids);
  return ids;
}

Completion LlamaClient::complete(Json body, const EventSink& emit, const std::stop_token& stop) {
  body.update({{"stream", true}, {"return_progress", true}, {"cache_prompt", true}});
  Completion completion;
  bool has_ended = false;
  SseParser events([&](std::string_view data) {
    const Json event = json_or_null(data);
    if (is_error_event(event)) throw_service_error({200, std::string(data)});
    if (event.contains("prompt_progress")) return report_reading(event["prompt_progress"], emit);
    const std::string text = string_member(event, "content");
    completion.text += text;
    add_token_ids(event, completion.tokens);
    if (!text.empty()) emit(TextEvent{text});
    if (member(event, "stop") != true) return;
    read_ending(event, completion);
    has_ended = true;
  });
  const HttpResponse response =
      client_.send(request_to("/completion", to_text(body)), stop,
                   [&](long, std::string_view bytes) { events.feed(bytes); });
  if (!response.ok()) throw_service_error(response);
  events.finish();
  if (!has_ended)
    throw TransientError(ErrorKind::network, "The local model's reply was cut off before its end.");
  return completion;
}

std::size_t LlamaClient::save(const std::string& name, const std::stop_token& stop) {
  const Json saved = post("/slots/0?action=save", to_text({{"filename", name}}), stop);
  return static_cast<std::size_t>(integer_member(saved, "n_written"));
}

void LlamaClient::restore(const std::string& name, const std::stop_token& stop) {
  post("/slots/0?action=restore", to_text({{"filename", name}}), stop);
}

}  // namespace tenon
