#include "tenon/os/http.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

#include <array>
#include <exception>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/fd.hpp"
#include "tenon/os/installation.hpp"
#include "tenon/os/url.hpp"

namespace tenon {
namespace {

/// Runs one request on the client's handles, and always resets them for the next.
class Transfer {
 public:
  Transfer(CURLM* multi, CURL* easy, const HttpRequest& request, const HttpClient::BodySink& sink)
      : multi_(multi), easy_(easy), request_(request), sink_(sink) {}
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() {
    curl_multi_remove_handle(multi_, easy_);
    curl_easy_reset(easy_);
    curl_slist_free_all(headers_);
    curl_slist_free_all(addresses_);
  }

  HttpResponse run(const std::stop_token& stop) {
    configure();
    curl_multi_add_handle(multi_, easy_);
    const std::stop_callback on_stop(stop, [this] { curl_multi_wakeup(multi_); });
    for (int running = 0;;) {
      throw_if_stopped(stop);
      const CURLMcode code = curl_multi_perform(multi_, &running);
      if (code != CURLM_OK) fail(curl_multi_strerror(code));
      if (thrown_) std::rethrow_exception(thrown_);
      if (running == 0) return finish();
      if (Clock::now() - last_received_ > request_.max_silence) {
        fail(fmt::format("no data arrived for {} seconds", request_.max_silence.count()));
      }
      if (Clock::now() > request_.deadline) fail("it reached its time limit");
      curl_multi_poll(multi_, nullptr, 0, 1000, nullptr);
    }
  }

 private:
  void configure() {
    const std::optional<Url> url = parse_url(request_.url);
    if (!url) throw Error(ErrorKind::config, request_.url + " is not an http or https URL.");
    server_ = url->host + ":" + url->port;
    curl_easy_setopt(easy_, CURLOPT_URL, request_.url.c_str());
    if (url->is_loopback()) curl_easy_setopt(easy_, CURLOPT_NOPROXY, "*");
    if (request_.route) use_route(*request_.route, url->port);
    if (request_.accepts_compression) curl_easy_setopt(easy_, CURLOPT_ACCEPT_ENCODING, "");
    if (!request_.unix_socket.empty())
      curl_easy_setopt(easy_, CURLOPT_UNIX_SOCKET_PATH, request_.unix_socket.c_str());
    curl_easy_setopt(easy_, CURLOPT_USERAGENT, "tenon/" TENON_VERSION);
    curl_easy_setopt(easy_, CURLOPT_NOSIGNAL, 1L);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    curl_easy_setopt(easy_, CURLOPT_QUICK_EXIT, 1L);  // An interrupt does not wait for DNS.
#endif
    curl_easy_setopt(easy_, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy_, CURLOPT_CONNECTTIMEOUT, HttpClient::kConnectSeconds);
    curl_easy_setopt(easy_, CURLOPT_FOLLOWLOCATION, request_.follow_redirects ? 1L : 0L);
    curl_easy_setopt(easy_, CURLOPT_MAXREDIRS, 10L);
    curl_easy_setopt(easy_, CURLOPT_ERRORBUFFER, error_.data());
    curl_easy_setopt(easy_, CURLOPT_WRITEFUNCTION, &Transfer::on_body);
    curl_easy_setopt(easy_, CURLOPT_WRITEDATA, this);
    curl_easy_setopt(easy_, CURLOPT_HEADERFUNCTION, &Transfer::on_header);
    curl_easy_setopt(easy_, CURLOPT_HEADERDATA, this);

    for (const std::string& header : request_.headers) add_header(header);
    if (request_.resume_from > 0) add_header(fmt::format("Range: bytes={}-", request_.resume_from));
    if (request_.deletes) curl_easy_setopt(easy_, CURLOPT_CUSTOMREQUEST, "DELETE");
    if (request_.json) {
      add_header("Content-Type: application/json");
      add_header("Expect:");  // Otherwise curl waits for "100 Continue" before a large body.
      // libcurl polls three times for each buffer that it sends, and its own has only 64 KB.
      curl_easy_setopt(easy_, CURLOPT_UPLOAD_BUFFERSIZE, 256L * 1024);
      curl_easy_setopt(easy_, CURLOPT_POSTFIELDS, request_.json->data());
      curl_easy_setopt(easy_, CURLOPT_POSTFIELDSIZE_LARGE,
                       static_cast<curl_off_t>(request_.json->size()));
    }
    curl_easy_setopt(easy_, CURLOPT_HTTPHEADER, headers_);
  }

  void use_route(const HttpRoute& route, const std::string& port) {
    curl_easy_setopt(easy_, CURLOPT_PROXY, route.proxy.c_str());
    curl_easy_setopt(easy_, CURLOPT_NOPROXY, "");
    if (!route.proxy.empty()) return;
    if (route.addresses.empty()) throw Unreachable(failure("its name is unknown"));
    std::vector<std::string> texts;
    texts.reserve(route.addresses.size());
    for (const IpAddress& address : route.addresses)
      texts.push_back(address.is_v4() ? address.text() : "[" + address.text() + "]");
    addresses_ = curl_slist_append(nullptr, fmt::format("*:{}:{}", port, join(texts, ",")).c_str());
    curl_easy_setopt(easy_, CURLOPT_RESOLVE, addresses_);
  }

  void add_header(const std::string& header) {
    if (header.find_first_of("\r\n") != std::string::npos) {
      throw config_error("The value for the header {} contains a line break. Remove it.",
                         header.substr(0, header.find_first_of(":\r\n")));
    }
    headers_ = curl_slist_append(headers_, header.c_str());
  }

  static std::size_t on_header(char* data, std::size_t /*one*/, std::size_t size, void* self) {
    constexpr std::size_t kMaxHeaders = 1000;
    auto& transfer = *static_cast<Transfer*>(self);
    auto& headers = transfer.response_.headers;
    const std::string_view line(data, size);
    const std::size_t colon = line.find(':');
    if (line.starts_with("HTTP/")) {
      headers.clear();  // They belonged to a proxy or a redirect.
    } else if (colon != std::string_view::npos) {
      const std::string name = ascii_lower(line.substr(0, colon));
      headers[name] = trim(line.substr(colon + 1));
      if (transfer.request_.on_header) transfer.request_.on_header(name, headers[name]);
    }
    return headers.size() > kMaxHeaders ? 0 : size;
  }

  static std::size_t on_body(char* data, std::size_t /*one*/, std::size_t size, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    try {
      transfer.receive({data, size});
      return size;
    } catch (...) {  // An exception must not pass through libcurl's C frames.
      transfer.thrown_ = std::current_exception();
      return 0;
    }
  }

  void receive(std::string_view bytes) {
    last_received_ = Clock::now();
    curl_easy_getinfo(easy_, CURLINFO_RESPONSE_CODE, &response_.status);
    if (sink_ && response_.ok()) return sink_(response_.status, bytes);
    response_.body += bytes;
    if (response_.body.size() > HttpClient::kMaxKeptBody) {
      throw Error(ErrorKind::network, failure("its response is too large"));
    }
  }

  HttpResponse finish() {
    int queued = 0;
    const CURLMsg* message = curl_multi_info_read(multi_, &queued);
    const CURLcode code = message == nullptr ? CURLE_RECV_ERROR : message->data.result;
    if (code != CURLE_OK) fail(code, error_[0] != '\0' ? error_.data() : curl_easy_strerror(code));
    curl_easy_getinfo(easy_, CURLINFO_RESPONSE_CODE, &response_.status);
    return std::move(response_);
  }

  std::string failure(std::string_view cause,
                      std::string_view advice = "Check the address and the network.") const {
    return fmt::format("The request to {} failed: {}.\n{}", server_, cause, advice);
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw TransientError(ErrorKind::network, failure(cause));
  }

  [[noreturn]] void fail(CURLcode code, std::string_view cause) const {
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE) {
      throw Error(
          ErrorKind::network,
          failure(
              cause,
              "To trust your own certificate authority, set SSL_CERT_FILE to its certificate."));
    }
    long sent = 0;
    curl_easy_getinfo(easy_, CURLINFO_REQUEST_SIZE, &sent);
    if (sent == 0) throw Unreachable(failure(cause));
    fail(cause);
  }

  CURLM* multi_;
  CURL* easy_;
  const HttpRequest& request_;
  const HttpClient::BodySink& sink_;
  std::string server_;
  curl_slist* headers_ = nullptr;
  curl_slist* addresses_ = nullptr;
  std::array<char, CURL_ERROR_SIZE> error_{};
  Deadline last_received_ = Clock::now();
  std::exception_ptr thrown_;
  HttpResponse response_;
};

/// Returns "" to leave the choice to libcurl.
std::string trusted_certificates(const Environment& environment) {
  for (const char* variable : {"CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    if (std::string file = value_of(environment, variable); !file.empty()) return file;
  }
  // A system's own libcurl knows where its certificates are. The portable one can't.
  if (curl_version_info(CURLVERSION_NOW)->cainfo != nullptr) return "";
  for (const fs::path& file : std::initializer_list<fs::path>{
           "/etc/ssl/certs/ca-certificates.crt",                 // Debian, Ubuntu, Arch, NixOS
           "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // Fedora, RHEL, openEuler
           "/etc/ssl/ca-bundle.pem",                             // SUSE
           "/etc/ssl/cert.pem", bundle_folder() / "cacert.pem"}) {
    if (is_readable(file)) return file;
  }
  return "";
}

}  // namespace

std::optional<std::time_t> parse_http_date(const std::string& text) {
  const std::time_t date = curl_getdate(text.c_str(), nullptr);
  return date < 0 ? std::nullopt : std::optional(date);
}

/// The multi handle owns the connections, and lets another thread interrupt a wait.
struct HttpClient::Handles {
  std::unique_ptr<CURL, void (*)(CURL*)> easy{curl_easy_init(), curl_easy_cleanup};
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi{curl_multi_init(), curl_multi_cleanup};
};

HttpClient::HttpClient(const Environment& environment)
    : handles_(std::make_unique<Handles>()), certificates_(trusted_certificates(environment)) {}

HttpClient::~HttpClient() = default;

HttpResponse HttpClient::send(const HttpRequest& request, const std::stop_token& stop,
                              const BodySink& sink) {
  CURL* easy = handles_->easy.get();
  if (!certificates_.empty()) {
    curl_easy_setopt(easy, CURLOPT_CAINFO, certificates_.c_str());
    curl_easy_setopt(easy, CURLOPT_PROXY_CAINFO, certificates_.c_str());
  }
  return Transfer(handles_->multi.get(), easy, request, sink).run(stop);
}

}  // namespace tenon
