// `fuzz --target=NAME`, with libFuzzer's own arguments after it, runs one target. `fuzz` lists
// them.

#include <array>
#include <cstdint>
#include <cstdio>

#include "support.hpp"

using FuzzCallback = int (*)(const std::uint8_t* data, std::size_t size);

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv, FuzzCallback callback);

namespace tenon::fuzz {
namespace {

struct Target {
  std::string_view name;
  FuzzCallback callback;
};

template <void (*check)(std::string_view)>
int with_text(const std::uint8_t* data, std::size_t size) {
  check({reinterpret_cast<const char*>(data), size});
  return 0;
}

constexpr auto kTargets = std::to_array<Target>({
    {"sse", with_text<sse>},
    {"chat_stream", with_text<chat_stream>},
    {"messages_stream", with_text<messages_stream>},
    {"responses_stream", with_text<responses_stream>},
    {"text_calls", with_text<text_calls>},
    {"guided_write", with_text<guided_write>},
    {"shell", with_text<shell>},
    {"dotenv", with_text<dotenv>},
    {"tool_header", with_text<tool_header>},
    {"journal", with_text<journal>},
    {"edit", with_text<edit>},
    {"renderer", with_text<renderer>},
    {"proxy", with_text<proxy>},
    {"project_files", with_text<project_files>},
    {"web_page", with_text<web_page>},
    {"documents", with_text<documents>},
    {"call_channel", with_text<call_channel>},
    {"user_setup", with_text<user_setup>},
    {"output_schema", with_text<output_schema>},
    {"editor", with_text<editor>},
    {"small_parsers", with_text<small_parsers>},
});

}  // namespace
}  // namespace tenon::fuzz

// libFuzzer passes over an argument with two dashes, and keeps it when it starts itself again.
int main(int argc, char** argv) {
  for (const auto& [name, callback] : tenon::fuzz::kTargets) {
    if (argc == 1) {
      std::puts(name.data());
    } else if (argv[1] == "--target=" + std::string(name)) {
      return LLVMFuzzerRunDriver(&argc, &argv, callback);
    }
  }
  if (argc == 1) return 0;
  std::fputs("usage: fuzz [--target=NAME [LIBFUZZER'S ARGUMENTS]]\n", stderr);
  return 2;
}
