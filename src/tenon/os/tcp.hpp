// TCP connections. Sockets are non-blocking. Failures throw std::system_error, and waits throw
// Interrupted.
#pragma once

#include <atomic>
#include <list>
#include <set>
#include <thread>

#include "tenon/os/fd.hpp"
#include "tenon/os/ip_address.hpp"

namespace tenon {

/// Creates a socket, and so chooses its network namespace.
using SocketMaker = std::function<Fd(bool is_v6)>;
Fd local_socket(bool is_v6);

/// Listens on 127.0.0.1, and on ::1 if that is possible. Port 0 stands for any free port.
std::vector<Fd> listen_on_loopback(int port, const SocketMaker& make);
int port_of(const Fd& socket);

/// Tries each address in turn, for ten seconds each.
Fd connect_to(const std::vector<IpAddress>& addresses, int port, const std::stop_token& stop,
              const SocketMaker& make = local_socket);

/// The ports that answer on this process's loopback. It makes no connection.
std::set<int> listening_ports();

void send_all(const Fd& socket, std::string_view bytes, const std::stop_token& stop);

/// Returns "" at the end of the data, or at the deadline.
std::string receive_some(const Fd& socket, Deadline deadline, const std::stop_token& stop);

/// Copies data both ways until both have ended. Passes on no more than `max_client_bytes`.
void relay(const Fd& client, const Fd& server, const std::stop_token& stop,
           std::size_t max_client_bytes = SIZE_MAX);

/// Handles each connection on a thread of its own. The destructor stops the handlers and waits.
class TcpServer {
 public:
  static constexpr std::size_t kMaxConnections = 200;  ///< Further ones wait.

  /// An exception closes the connection.
  using Handler = std::function<void(const Fd& connection, const std::stop_token& stop)>;

  TcpServer(std::vector<Fd> listeners, Handler handle);
  int port() const { return port_of(listeners_.front()); }

 private:
  struct Connection {
    std::atomic<bool> has_ended = false;
    std::jthread thread;
  };

  void accept_connections(const std::stop_token& stop);
  void start_handler(Fd socket);

  std::vector<Fd> listeners_;
  Handler handle_;
  std::list<Connection> connections_;
  std::jthread acceptor_;
};

}  // namespace tenon
