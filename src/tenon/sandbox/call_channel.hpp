// How `tenon call`, inside a command, reaches the session that runs the command.
//
// Each sandbox instance has a folder that no other instance can see. It is first on PATH, and has a
// link `tenon` to this program, which then acts as the client. A command has a named pipe there,
// its doorbell, for as long as it runs in the foreground. For one call, the client picks a name,
// and:
//
//   1. writes NAME.request, and opens the pipe NAME.done;
//   2. writes NAME to the doorbell;
//   3. waits for a byte in NAME.done, and reads NAME.reply.
//
// Files and pipes work in every tier of the sandbox, unlike Unix sockets, and in a process that was
// started without inherited descriptors. The client is not trusted: tenon follows no link in the
// folder, and never waits for anything there.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "tenon/os/files.hpp"
#include "tenon/os/process.hpp"

namespace tenon {

/// In a command, it has the path of the doorbell.
inline constexpr const char* kCallsVariable = "TENON_CALL_CHANNEL";

struct ChannelRequest {
  static constexpr std::size_t kMaxBytes = 256'000'000;

  std::string tool;
  std::string arguments;

  std::string encode() const { return tool + '\0' + arguments; }
  static std::optional<ChannelRequest> decode(std::string bytes);
};

struct ChannelReply {
  bool succeeded;
  std::string output;
  std::string message = {};  ///< For standard error.

  std::string encode() const;
  static std::optional<ChannelReply> decode(std::string bytes);
};

/// Answers a call, on the thread that runs the command. It may move the command's deadline. Throws
/// Interrupted.
using CallHandler = std::function<ChannelReply(const ChannelRequest&, Deadline& deadline)>;

/// One instance's folder. The destructor removes it.
class CallFolder {
 public:
  /// `is_mounted` if the instance has a mount namespace. Throws std::system_error.
  CallFolder(const fs::path& parent, bool is_mounted, const fs::path& helper = kThisProgram);

  const fs::path& path() const { return folder_.path(); }
  /// As commands see it.
  const fs::path& path_inside() const { return inside_; }
  /// The program that the link leads to.
  const fs::path& client() const { return client_; }
  int fd() const { return handle_.get(); }

  /// Lets Python `import tenon`. Call it before the instance starts.
  void offer_python_module(Environment& environment) const;

 private:
  TemporaryFolder folder_;
  Fd handle_;
  fs::path inside_;
  fs::path client_;
};

/// One command's doorbell. Borrows the folder.
class CallListener {
 public:
  /// Throws std::system_error.
  CallListener(const CallFolder& folder, CallHandler handler);
  CallListener(const CallListener&) = delete;
  CallListener& operator=(const CallListener&) = delete;
  ~CallListener();

  const std::string& name() const { return name_; }
  int fd() const { return doorbell_.get(); }
  /// Answers the next call, if there is one. Throws Interrupted.
  void serve(Deadline& deadline);

 private:
  ChannelReply answer(const std::string& call, Deadline& deadline) const;

  int folder_;
  CallHandler handler_;
  std::string name_;
  Fd doorbell_;
};

/// Sets a command's variables. Returns null if it can't call tools, as when `folder` is null or
/// `handler` is empty.
std::unique_ptr<CallListener> listen_for_calls(const CallFolder* folder, const CallHandler& handler,
                                               Environment& environment);

/// Borrows the listener, which may be null.
SideChannel side_channel(CallListener* listener);

/// Whether a program that was started by this path is the link in a CallFolder.
bool is_call_link(std::string_view path);

/// The client's side. Throws std::runtime_error.
ChannelReply call_through(const fs::path& doorbell, const ChannelRequest& request);

}  // namespace tenon
