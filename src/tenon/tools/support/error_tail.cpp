#include "tenon/tools/support/error_tail.hpp"

#include "tenon/core/text.hpp"
#include "tenon/os/process.hpp"

namespace tenon {

std::string ErrorTail::finish() {
  ended_.write = Fd();
  reader_.join();
  return make_valid_utf8(text_);
}

void ErrorTail::read(const std::stop_token& stop) {
  std::size_t total = 0;
  try {
    pump_output(pipe_.read.get(), ended_.read.get(), kNever, stop, [&](std::string_view bytes) {
      text_ = std::string(tail_bytes(text_.append(bytes), kept_bytes_));
      if (on_growth_) on_growth_(total += bytes.size());
      return true;
    });
  } catch (const std::runtime_error&) {  // The call has ended in some other way.
  }
}

}  // namespace tenon
