#include "tenon/os/socket.hpp"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "tenon/os/tcp.hpp"

namespace tenon {
namespace {

struct DescriptorMessage {
  DescriptorMessage() = default;
  DescriptorMessage(const DescriptorMessage&) = delete;
  DescriptorMessage& operator=(const DescriptorMessage&) = delete;

  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{nullptr, 0, &data, 1, control.data(), control.size(), 0};
};

}  // namespace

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

void send_descriptor(int socket, int fd) {
  DescriptorMessage message;
  cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
  *rights = {CMSG_LEN(sizeof fd), SOL_SOCKET, SCM_RIGHTS};
  std::memcpy(CMSG_DATA(rights), &fd, sizeof fd);
  if (fd < 0) message.header.msg_controllen = 0;
  ::sendmsg(socket, &message.header, MSG_NOSIGNAL);
}

std::optional<Fd> receive_descriptor(int socket) {
  DescriptorMessage message;
  if (TEMP_FAILURE_RETRY(::recvmsg(socket, &message.header, MSG_CMSG_CLOEXEC)) <= 0)
    return std::nullopt;
  int fd = -1;
  if (const cmsghdr* rights = CMSG_FIRSTHDR(&message.header))
    std::memcpy(&fd, CMSG_DATA(rights), sizeof fd);
  return Fd(fd);
}

int free_loopback_port() { return port_of(listen_on_loopback(0, local_socket).front()); }

bool is_bound(const Fd& handle) {
  // A datagram socket makes no connection. A stream socket answers it with a type error.
  const Fd probe = checked_fd(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), "socket");
  sockaddr_un address{AF_UNIX, {}};
  proc_path(handle).copy(address.sun_path, sizeof address.sun_path - 1);
  return ::connect(probe.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0 ||
         errno != ECONNREFUSED;
}

}  // namespace tenon
