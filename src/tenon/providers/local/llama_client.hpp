#pragma once

#include "tenon/core/provider.hpp"
#include "tenon/os/http.hpp"

namespace tenon {

using TokenIds = std::vector<std::int32_t>;

struct LlamaAddress {
  std::string url;          ///< Without `/v1`.
  std::string socket = {};  ///< If set, the path of the Unix socket that stands for the URL's host.
};

struct Completion {
  std::string text;
  TokenIds tokens;  ///< Those of the text, or none if the server has not sent them all.
  Usage usage;
  bool is_cut_off = false;
};

/// A client for llama-server's own routes. Members throw Error or Interrupted. Not thread-safe.
class LlamaClient {
 public:
  explicit LlamaClient(LlamaAddress address) : address_(std::move(address)), client_({}) {}

  /// Requests fail once it has passed.
  void set_deadline(Deadline deadline) { deadline_ = deadline; }

  /// Null unless it is a llama-server whose model is loaded.
  Json properties(const std::stop_token& stop);

  /// `chat_body` is a request for Chat Completions.
  std::string render(const std::string& chat_body, const std::stop_token& stop);

  TokenIds tokenize(std::string_view text, bool is_start, const std::stop_token& stop);

  /// `body` has the prompt's tokens. Emits the text, and the progress through a long prompt.
  Completion complete(Json body, const EventSink& emit, const std::stop_token& stop);

  /// These take the name of a file in the server's folder for states. `save` returns its size.
  std::size_t save(const std::string& name, const std::stop_token& stop);
  void restore(const std::string& name, const std::stop_token& stop);

 private:
  HttpRequest request_to(const std::string& path, std::optional<std::string> body) const;
  Json post(const std::string& path, std::string body, const std::stop_token& stop);

  LlamaAddress address_;
  HttpClient client_;
  Deadline deadline_ = kNever;
};

}  // namespace tenon
