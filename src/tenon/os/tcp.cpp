#include "tenon/os/tcp.hpp"

#include <fmt/format.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <cstring>

#include "tenon/core/error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/files.hpp"
#include "tenon/os/socket.hpp"

namespace tenon {
namespace {

constexpr std::size_t kRelayBytes = 65536;

/// Calls bind(2) or connect(2).
template <class Call>
int call_with_address(Call call, const Fd& socket, const IpAddress& ip, int port) {
  sockaddr_in v4{AF_INET, htons(static_cast<std::uint16_t>(port)), {}, {}};
  sockaddr_in6 v6{AF_INET6, v4.sin_port, 0, {}, 0};
  std::memcpy(&v4.sin_addr, &ip.bytes[12], sizeof v4.sin_addr);
  std::memcpy(&v6.sin6_addr, ip.bytes.data(), sizeof v6.sin6_addr);
  return ip.is_v4() ? call(socket.get(), reinterpret_cast<sockaddr*>(&v4), sizeof v4)
                    : call(socket.get(), reinterpret_cast<sockaddr*>(&v6), sizeof v6);
}

void turn_on(const Fd& socket, int level, int option) {
  const int on = 1;
  ::setsockopt(socket.get(), level, option, &on, sizeof on);
}

/// poll(2) that ends when the token is stopped.
class Poller {
 public:
  explicit Poller(std::stop_token stop) : stop_(std::move(stop)) {}

  /// Returns false after `milliseconds`. -1 is no limit.
  bool wait(std::vector<pollfd> polled, int milliseconds) const {
    polled.push_back({wake_.get(), POLLIN, 0});
    const int ready = ::poll(polled.data(), polled.size(), milliseconds);
    throw_if_stopped(stop_);
    return ready != 0;
  }

 private:
  std::stop_token stop_;
  Fd wake_ = checked_fd(::eventfd(0, EFD_CLOEXEC), "Cannot wait");
  std::stop_callback<std::function<void()>> on_stop_{stop_,
                                                     [this] { ::eventfd_write(wake_.get(), 1); }};
};

Fd listen_at(const IpAddress& address, int port, const SocketMaker& make) {
  Fd socket = make(!address.is_v4());
  turn_on(socket, SOL_SOCKET, SO_REUSEADDR);
  if (call_with_address(::bind, socket, address, port) != 0 ||
      ::listen(socket.get(), SOMAXCONN) != 0)
    throw_errno(fmt::format("Cannot listen on port {}", port));
  return socket;
}

Fd connect_at(const IpAddress& address, int port, const std::stop_token& stop,
              const SocketMaker& make) {
  constexpr int kMaxMilliseconds = 10'000;
  Fd socket = make(!address.is_v4());
  int error = call_with_address(::connect, socket, address, port) == 0 ? 0 : errno;
  if (error == EINPROGRESS) {
    error = ETIMEDOUT;
    socklen_t size = sizeof error;
    if (Poller(stop).wait({{socket.get(), POLLOUT, 0}}, kMaxMilliseconds))
      ::getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error, &size);
  }
  if (error != 0) throw std::system_error(error, std::generic_category(), "Cannot connect");
  return socket;
}

/// One direction of a relay.
struct Flow {
  int from;
  int to;
  std::size_t bytes_left;
  std::string pending = {};
  bool has_ended = false;

  pollfd awaited() const {
    if (has_ended) return {-1, 0, 0};
    return pending.empty() ? pollfd{from, POLLIN, 0} : pollfd{to, POLLOUT, 0};
  }

  void advance() {
    if (has_ended) return;
    if (pending.empty()) receive();
    if (pending.empty()) return;
    const std::optional<std::size_t> sent = send_some(to, pending, false);
    has_ended = !sent;
    pending.erase(0, sent.value_or(0));
  }

  void receive() {
    std::array<char, kRelayBytes> buffer;
    const ssize_t size = ::recv(from, buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (size > 0) {
      pending.assign(buffer.data(), std::min(static_cast<std::size_t>(size), bytes_left));
      bytes_left -= pending.size();
    } else if (size == 0 || (errno != EAGAIN && errno != EINTR)) {
      has_ended = true;
      stop_sending(to);
    }
  }
};

/// The address is in hexadecimal, as 32-bit words in the machine's byte order.
bool answers_on_loopback(std::string_view address_and_port) {
  const std::string_view address = address_and_port.substr(0, address_and_port.find(':'));
  return address.find_first_not_of('0') == std::string_view::npos ||
         address.ends_with(fmt::format("{:08X}", htonl(INADDR_LOOPBACK))) ||
         address == fmt::format("{:032X}", htonl(1));
}

}  // namespace

Fd local_socket(bool is_v6) {
  return checked_fd(
      ::socket(is_v6 ? AF_INET6 : AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0),
      "Cannot create a socket");
}

std::vector<Fd> listen_on_loopback(int port, const SocketMaker& make) {
  std::vector<Fd> listeners;
  listeners.push_back(listen_at(loopback_addresses().front(), port, make));
  try {
    listeners.push_back(listen_at(loopback_addresses().back(), port_of(listeners.front()), make));
  } catch (const std::system_error&) {  // IPv6 is often turned off.
  }
  return listeners;
}

int port_of(const Fd& socket) {
  sockaddr_in6 address{};  // The port is at the same offset in both families.
  socklen_t size = sizeof address;
  if (::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size) != 0)
    throw_errno("Cannot read a socket's port");
  return ntohs(address.sin6_port);
}

Fd connect_to(const std::vector<IpAddress>& addresses, int port, const std::stop_token& stop,
              const SocketMaker& make) {
  std::error_code failure = std::make_error_code(std::errc::host_unreachable);
  for (const IpAddress& address : addresses) {
    try {
      return connect_at(address, port, stop, make);
    } catch (const std::system_error& error) {
      failure = error.code();
    }
  }
  throw std::system_error(failure, "Cannot connect");
}

std::set<int> listening_ports() {
  constexpr std::size_t kMaxTableBytes = 4'000'000;  // Listeners come first.
  constexpr std::string_view kListening = "0A";
  std::set<int> ports;
  for (const char* path : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    if (!is_readable(path)) continue;
    const std::string table = read_up_to(open_for_reading(path).get(), kMaxTableBytes, path);
    for (const std::string_view line : split_lines(table)) {
      const std::vector<std::string_view> fields =
          split(trim(line), ' ');  // "0: ADDRESS:PORT PEER STATE".
      if (fields.size() > 3 && fields[3] == kListening && answers_on_loopback(fields[1]))
        ports.insert(std::stoi(std::string(split(fields[1], ':').back()), nullptr, 16));
    }
  }
  return ports;
}

void send_all(const Fd& socket, std::string_view bytes, const std::stop_token& stop) {
  for (const Poller poller(stop); !bytes.empty();) {
    poller.wait({{socket.get(), POLLOUT, 0}}, -1);
    const std::optional<std::size_t> sent = send_some(socket.get(), bytes, false);
    if (!sent) throw_errno("Cannot send");
    bytes.remove_prefix(*sent);
  }
}

std::string receive_some(const Fd& socket, Deadline deadline, const std::stop_token& stop) {
  if (!wait_readable({socket.get()}, deadline, stop)) return "";
  std::string bytes(kRelayBytes, '\0');
  bytes.resize(read_some(socket.get(), bytes, "Cannot receive"));
  return bytes;
}

void relay(const Fd& client, const Fd& server, const std::stop_token& stop,
           std::size_t max_client_bytes) {
  for (const Fd* socket : {&client, &server}) turn_on(*socket, IPPROTO_TCP, TCP_NODELAY);
  Flow up{client.get(), server.get(), max_client_bytes};
  Flow down{server.get(), client.get(), SIZE_MAX};
  for (const Poller poller(stop); !up.has_ended || !down.has_ended;) {
    poller.wait({up.awaited(), down.awaited()}, -1);
    up.advance();
    down.advance();
  }
}

TcpServer::TcpServer(std::vector<Fd> listeners, Handler handle)
    : listeners_(std::move(listeners)),
      handle_(std::move(handle)),
      acceptor_([this](const std::stop_token& stop) { accept_connections(stop); }) {}

void TcpServer::accept_connections(const std::stop_token& stop) {
  for (bool must_wait = false; !stop.stop_requested();) {
    try {
      if (std::exchange(must_wait, true)) sleep_for(std::chrono::milliseconds(20), stop);
      const auto ready =
          wait_readable({listeners_.front().get(), listeners_.back().get()}, kNever, stop);
      std::erase_if(connections_, [](const Connection& one) { return one.has_ended.load(); });
      if (connections_.size() >= kMaxConnections) continue;
      start_handler(checked_fd(
          ::accept4(listeners_.at(*ready).get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC),
          "accept"));
      must_wait = false;
    } catch (
        const std::runtime_error&) {  // It was stopped, or there are no descriptors left for now.
    }
  }
}

void TcpServer::start_handler(Fd socket) {
  Connection& connection = connections_.emplace_back();
  connection.thread =
      std::jthread([this, &connection, socket = std::move(socket)](const std::stop_token& stop) {
        try {
          handle_(socket, stop);
        } catch (const std::exception&) {  // The client sees the connection close.
        }
        connection.has_ended = true;
      });
}

}  // namespace tenon
