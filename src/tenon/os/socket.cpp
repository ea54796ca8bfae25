#include "tenon/os/socket.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cerrno>

namespace tenon {

SocketPair make_socket_pair(SocketType type) {
  const int flags = (type == SocketType::stream ? SOCK_STREAM : SOCK_SEQPACKET) | SOCK_CLOEXEC;
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, flags, 0, ends.data()) != 0) throw_errno("Cannot create a socket pair");
  return {Fd(ends[0]), Fd(ends[1])};
}

std::optional<std::size_t> send_some(int socket, std::string_view bytes, bool wait) {
  const ssize_t size =
      ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL | (wait ? 0 : MSG_DONTWAIT));
  if (size >= 0) return static_cast<std::size_t>(size);
  return errno == EAGAIN || errno == EINTR ? std::optional<std::size_t>(0) : std::nullopt;
}

void stop_sending(int socket) { ::shutdown(socket, SHUT_WR); }

int free_loopback_port() {
  const Fd probe = checked_fd(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket");
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (::bind(probe.get(), generic, size) != 0 || ::getsockname(probe.get(), generic, &size) != 0) {
    throw_errno("Cannot find a free port on loopback");
  }
  return ntohs(address.sin_port);
}

bool is_bound(const Fd& handle) {
  // A datagram socket makes no connection. A stream socket answers it with a type error.
  const Fd probe = checked_fd(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), "socket");
  sockaddr_un address{AF_UNIX, {}};
  proc_path(handle).copy(address.sun_path, sizeof address.sun_path - 1);
  return ::connect(probe.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0 ||
         errno != ECONNREFUSED;
}

}  // namespace tenon
