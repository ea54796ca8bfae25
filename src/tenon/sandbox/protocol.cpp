#include "tenon/sandbox/protocol.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "tenon/core/error.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

/// One message: the number of arguments, and six descriptors. The command's words are in a file,
/// as they can be longer than a message.
struct FdMessage {
  using Descriptors = std::array<int, 6>;

  FdMessage() {
    header.msg_iov = &data;
    header.msg_iovlen = 1;
    header.msg_control = control.data();
    header.msg_controllen = control.size();
  }
  FdMessage(const FdMessage&) = delete;
  FdMessage& operator=(const FdMessage&) = delete;

  std::size_t argument_count = 0;
  iovec data{&argument_count, sizeof argument_count};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(Descriptors))> control{};
  msghdr header{};
};

Fd words_file(const Command& command) {
  std::string words;
  const auto add = [&](const std::string& word) {
    if (word.find('\0') != std::string::npos)
      throw ToolError("A command can't contain a NUL character.");
    words.append(word).push_back('\0');
  };
  add(command.folder);
  for (const std::string& word : command.argv) add(word);
  for (const auto& [name, value] : command.environment) {
    add(name);
    add(value);
  }
  return memory_file(words);
}

Command read_words(const Fd& file, std::size_t argument_count) {
  const std::string bytes = read_from_start(file.get(), SIZE_MAX);
  const std::vector<std::string_view> words = split(bytes, '\0');
  Command command{{}, std::string(words.front()), {}};
  std::size_t next = 1;
  while (next <= argument_count) command.argv.emplace_back(words.at(next++));
  for (; next + 1 < words.size(); next += 2)
    command.environment.emplace(words[next], words[next + 1]);
  return command;
}

}  // namespace

void send_request(int control, const Command& command, int reply, const Pipe& output) {
  const Fd words = words_file(command);
  const FdMessage::Descriptors fds = {words.get(),
                                      reply,
                                      output.read.get(),
                                      output.write.get(),
                                      command.input < 0 ? output.read.get() : command.input,
                                      command.errors < 0 ? output.write.get() : command.errors};
  FdMessage message;
  message.argument_count = command.argv.size();
  cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
  *rights = {CMSG_LEN(sizeof fds), SOL_SOCKET, SCM_RIGHTS};
  std::memcpy(CMSG_DATA(rights), fds.data(), sizeof fds);
  if (::sendmsg(control, &message.header, MSG_NOSIGNAL) < 0)
    throw_errno("Cannot reach the sandbox");
}

std::optional<ExecRequest> receive_request(int control) {
  FdMessage message;
  if (TEMP_FAILURE_RETRY(::recvmsg(control, &message.header, MSG_CMSG_CLOEXEC)) <= 0) {
    return std::nullopt;
  }
  FdMessage::Descriptors fds{};
  const cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
  if (rights == nullptr || rights->cmsg_len != CMSG_LEN(sizeof fds)) return std::nullopt;
  std::memcpy(fds.data(), CMSG_DATA(rights), sizeof fds);
  Fd input(fds[4]);
  // A message can't omit a descriptor, so a pipe means that there is no input.
  if (status_of(input.get()).kind == FileKind::fifo) input = Fd();
  return ExecRequest{read_words(Fd(fds[0]), message.argument_count),
                     Fd(fds[1]),
                     {Fd(fds[2]), Fd(fds[3])},
                     std::move(input),
                     Fd(fds[5])};
}

void send_status(int socket, const CommandStatus& status) {
  const std::array<int, 3> words = {status.exit.code, status.exit.signal,
                                    status.has_leftovers ? 1 : 0};
  ::send(socket, words.data(), sizeof words, MSG_NOSIGNAL);
}

std::optional<CommandStatus> receive_status(int socket) {
  std::array<int, 3> words{};
  if (::recv(socket, words.data(), sizeof words, MSG_DONTWAIT) != sizeof words) return std::nullopt;
  return CommandStatus{{words[0], words[1]}, words[2] != 0};
}

}  // namespace tenon
