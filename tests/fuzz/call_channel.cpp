// A client that does not follow the protocol. Each section is one step in the channel's real
// folder: its first byte says what to do, its second names one of four calls, and the rest is
// content.
#include "tenon/sandbox/call_channel.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <fstream>

#include "support.hpp"
#include "tenon/core/text.hpp"

namespace tenon::fuzz {
namespace {

constexpr std::string_view kOutsideContent{"outside\0{}", 10};

class HostileClient {
 public:
  HostileClient() { std::ofstream(outside_) << kOutsideContent; }

  void step(char action, char call, std::string_view content) {
    const std::string name(16, "abcd"[call & 3]);
    const std::array endings = {".request", ".done", ".reply"};
    const fs::path entry = folder_.path() / (name + endings.at(((call >> 2) & 3) % 3));
    std::error_code ignored;
    if (action == 'r' || action == 'n') return ring(action == 'r' ? name : content);
    fs::remove(entry, ignored);
    if (action == 'f') std::ofstream(entry) << content;
    if (action == 'p') ::mkfifo(entry.c_str(), 0600);
    if (action == 'l') fs::create_symlink(outside_, entry, ignored);
    if (action == 'h') fs::create_directory(entry, ignored);
  }

  void check() const {
    require(read_or_empty(outside_) == kOutsideContent, "no reply is written through a link");
  }

 private:
  void ring(std::string_view bytes) {
    write_all(listener_.fd(), bytes.substr(0, 16), "ring");
    Deadline deadline = kNever;
    listener_.serve(deadline);
  }

  static ChannelReply answer(const ChannelRequest& request, Deadline& /*deadline*/) {
    require(is_valid_utf8(request.tool), "a tool's name is UTF-8");
    ChannelReply reply{true, request.arguments, request.tool};
    const auto copy = ChannelReply::decode(reply.encode());
    require(copy && copy->output == reply.output, "a result arrives unchanged");
    return reply;
  }

  TemporaryFolder parent_{fs::temp_directory_path() / "tenon-fuzz-"};
  fs::path outside_ = parent_.path() / "outside";
  CallFolder folder_{parent_.path(), false};
  CallListener listener_{folder_, answer};
};

}  // namespace

void call_channel(std::string_view input) {
  HostileClient client;
  while (!input.empty()) {
    const std::string_view section = take_section(input);
    if (section.size() >= 2) client.step(section[0], section[1], section.substr(2));
  }
  client.check();
}

}  // namespace tenon::fuzz
