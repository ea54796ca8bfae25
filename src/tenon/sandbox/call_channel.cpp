#include "tenon/sandbox/call_channel.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "tenon/core/scope_exit.hpp"
#include "tenon/core/text.hpp"

namespace tenon {
namespace {

constexpr std::size_t kCallNameSize = 16;
constexpr const char* kMountedCalls = "/dev/tenon";
constexpr const char* kCallsPrefix = "tenon-calls-";
constexpr const char* kPythonClient =
#include "python_client.py.inc"
    ;
constexpr const char* kNobodyListens =
    "Tools can be called only while a command runs in the foreground: not from a job, nor from a "
    "process that outlives its command.";

Fd open_entry(int folder, const std::string& name, int flags) {
  return Fd(::openat(folder, name.c_str(), flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600));
}

/// It is open for writing too, so that it never reports an end.
Fd make_named_pipe(int folder, const std::string& name) {
  if (::mkfifoat(folder, name.c_str(), 0600) != 0) throw_errno("Cannot make a named pipe");
  Fd pipe = open_entry(folder, name, O_RDWR);
  if (!pipe) throw_errno("Cannot open a named pipe");
  return pipe;
}

void write_new_entry(int folder, const std::string& name, std::string_view bytes) {
  const Fd file = open_entry(folder, name, O_WRONLY | O_CREAT | O_EXCL);
  if (!file) throw_errno("Cannot pass on a call");
  write_all(file.get(), bytes, "Cannot pass on a call");
}

void remove_entry(int folder, const std::string& name) { ::unlinkat(folder, name.c_str(), 0); }

bool is_call_name(std::string_view name) {
  return name.size() == kCallNameSize &&
         name.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

void add_to_list(Environment& environment, const std::string& name, const std::string& first,
                 const std::string& second) {
  environment[name] = first + (first.empty() || second.empty() ? "" : ":") + second;
}

}  // namespace

std::optional<ChannelRequest> ChannelRequest::decode(std::string bytes) {
  constexpr std::size_t kMaxNameBytes = 1000;
  const std::size_t end = bytes.find('\0');
  if (end > kMaxNameBytes) return std::nullopt;
  std::string tool = make_valid_utf8(bytes.substr(0, end));
  return ChannelRequest{std::move(tool), std::move(bytes.erase(0, end + 1))};
}

std::string ChannelReply::encode() const {
  return (succeeded ? "+" : "-") + replace_all(message, {"\0", 1}, " ") + '\0' + output;
}

std::optional<ChannelReply> ChannelReply::decode(std::string bytes) {
  const std::size_t end = bytes.find('\0');
  if (end == std::string::npos || end == 0) return std::nullopt;
  ChannelReply reply{bytes.front() == '+', "", bytes.substr(1, end - 1)};
  reply.output = std::move(bytes.erase(0, end + 1));
  return reply;
}

CallFolder::CallFolder(const fs::path& parent, bool is_mounted, const fs::path& helper)
    : folder_(parent / kCallsPrefix),
      handle_(open_folder(path())),
      inside_(is_mounted ? kMountedCalls : path()),
      // After an upgrade, the name of the program that is running has this ending.
      client_(helper == kThisProgram
                  ? fs::path(replace_all(fs::read_symlink(helper), " (deleted)", ""))
                  : helper) {
  fs::create_symlink(client_, path() / "tenon");
}

void CallFolder::offer_python_module(Environment& environment) const {
  write_new_entry(fd(), "tenon.py", kPythonClient);
  add_to_list(environment, "PYTHONPATH", value_of(environment, "PYTHONPATH"), inside_);
}

CallListener::CallListener(const CallFolder& folder, CallHandler handler)
    : folder_(folder.fd()),
      handler_(std::move(handler)),
      name_(random_hex(kCallNameSize)),
      doorbell_(make_named_pipe(folder_, name_)) {}

CallListener::~CallListener() { remove_entry(folder_, name_); }

ChannelReply CallListener::answer(const std::string& call, Deadline& deadline) const {
  const Fd file = open_entry(folder_, call + ".request", O_RDONLY);
  remove_entry(folder_, call + ".request");
  if (!file || !status_of(file.get()).is_file()) return {false, "", "The request is missing."};
  const std::size_t size = status_of(file.get()).size;
  if (size > ChannelRequest::kMaxBytes)
    return {
        false, "",
        fmt::format("The arguments are larger than {}.", human_size(ChannelRequest::kMaxBytes))};
  const std::optional<ChannelRequest> request =
      ChannelRequest::decode(read_from_start(file.get(), size));
  return request ? handler_(*request, deadline)
                 : ChannelReply{false, "", "The request names no tool."};
}

void CallListener::serve(Deadline& deadline) {
  std::array<char, kCallNameSize> buffer{};
  const ssize_t size = ::read(fd(), buffer.data(), buffer.size());
  const std::string call(buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
  // It is open for reading too, so that a client that has gone causes no SIGPIPE.
  const Fd done = is_call_name(call) ? open_entry(folder_, call + ".done", O_RDWR) : Fd();
  if (!done || status_of(done.get()).kind != FileKind::fifo) return;
  remove_entry(folder_, call + ".done");
  try {
    const ChannelReply reply = answer(call, deadline);
    if (Clock::now() >= deadline) return;  // The command must not go on.
    write_new_entry(folder_, call + ".reply", reply.encode());
  } catch (const std::system_error&) {  // The client finds no reply, and says so.
    remove_entry(folder_, call + ".reply");
  }
  [[maybe_unused]] const ssize_t sent = ::write(done.get(), "!", 1);
}

std::unique_ptr<CallListener> listen_for_calls(const CallFolder* folder, const CallHandler& handler,
                                               Environment& environment) {
  if (folder == nullptr) return nullptr;
  std::unique_ptr<CallListener> listener;
  try {
    if (handler) listener = std::make_unique<CallListener>(*folder, handler);
  } catch (const std::system_error&) {  // An earlier command has damaged the folder.
  }
  add_to_list(environment, "PATH", folder->path_inside(), search_path(environment));
  environment[kCallsVariable] = folder->path_inside() / (listener ? listener->name() : "none");
  return listener;
}

SideChannel side_channel(CallListener* listener) {
  if (listener == nullptr) return {};
  return {listener->fd(), [listener](Deadline& deadline) { listener->serve(deadline); }};
}

bool is_call_link(std::string_view path) {
  const fs::path folder = fs::path(path).parent_path();
  return path.ends_with("/tenon") &&
         (folder == kMountedCalls || folder.filename().native().starts_with(kCallsPrefix));
}

ChannelReply call_through(const fs::path& doorbell_path, const ChannelRequest& request) {
  const Fd doorbell(::open(doorbell_path.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
  if (!doorbell) throw std::runtime_error(kNobodyListens);
  ::fcntl(doorbell.get(), F_SETFL, 0);
  const Fd folder = open_folder(doorbell_path.parent_path());
  const std::string call = random_hex(kCallNameSize);
  const ScopeExit clean_up([&] {
    for (const char* ending : {".request", ".done", ".reply"})
      remove_entry(folder.get(), call + ending);
  });
  write_new_entry(folder.get(), call + ".request", request.encode());
  const Fd done = make_named_pipe(folder.get(), call + ".done");
  write_all(doorbell.get(), call, "Cannot reach the session");
  // The doorbell reports an error once tenon has closed it.
  if (wait_readable({done.get(), doorbell.get()}, kNever, {}) != 0U)
    throw std::runtime_error(kNobodyListens);
  const Fd file = open_entry(folder.get(), call + ".reply", O_RDONLY);
  std::optional<ChannelReply> reply =
      file ? ChannelReply::decode(read_from_start(file.get(), SIZE_MAX)) : std::nullopt;
  if (!reply)
    throw std::runtime_error("The result could not be passed on. Is the disk of /tmp full?");
  return std::move(*reply);
}

}  // namespace tenon
