#include "tenon/app/call_client.hpp"

#include <algorithm>
#include <cstdlib>

#include "tenon/core/text.hpp"
#include "tenon/os/before_main.hpp"
#include "tenon/os/encoding.hpp"
#include "tenon/sandbox/call_channel.hpp"
#include "tenon/settings/setting_table.hpp"

namespace tenon {
namespace {

constexpr int kClientInput = 0;
constexpr int kClientOutput = 1;
constexpr int kClientErrors = 2;
constexpr int kClientFailed = 1;
constexpr int kClientMisused = 2;

int fail_with(std::string_view message, int code) {
  write_all(kClientErrors, std::string(trim(message)) + "\n", "write");
  return code;
}

std::vector<std::string> operands_among(const std::vector<std::string>& words) {
  const std::vector<SettingSpec> options = all_options();
  const auto takes_value = [&](const std::string& word) {
    return std::ranges::any_of(options, [&](const SettingSpec& spec) {
      return spec.shape != SettingSpec::Shape::toggle &&
             (word == spec.flag() || word == spec.short_flag);
    });
  };
  std::vector<std::string> operands;
  bool has_flags = true;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (!has_flags || words[i] == "-" || !words[i].starts_with('-')) {
      operands.push_back(words[i]);
    } else if (words[i] == "--") {
      has_flags = false;
    } else if (takes_value(words[i])) {
      ++i;
    }
  }
  return operands;
}

int pass_on(const fs::path& doorbell, ChannelRequest request) {
  if (request.arguments == "-")
    request.arguments = decode_arguments(
        read_up_to(kClientInput, ChannelRequest::kMaxBytes + 4, "Cannot read standard input"));
  const ChannelReply reply = call_through(doorbell, request);
  write_all(kClientOutput, reply.output, "Cannot write the result");
  const int code = reply.succeeded ? 0 : kClientFailed;
  return reply.message.empty() ? code : fail_with(reply.message, code);
}

/// Any other subcommand is for the tenon that the link hides on PATH.
int run_as_link(std::vector<std::string> argv) {
  const Environment environment = current_environment();
  if (const auto code = run_as_inner_call({argv.begin() + 1, argv.end()}, environment))
    return *code;
  const auto is_another = [](const fs::path& program) { return program != started_path(); };
  const std::optional<fs::path> installed = find_program("tenon", environment, is_another);
  if (!installed)
    return fail_with("tenon: Inside a command, write: tenon call TOOL JSON", kClientMisused);
  argv.front() = *installed;
  replace_process(std::move(argv));
}

/// Runs before `main`, like the supervisor, so that a program that embeds tenon needs no extra
/// code.
void call_if_asked(int argc, char** argv) {
  if (argc < 1 || !is_call_link(started_path())) return;
  try {
    std::_Exit(run_as_link({argv, argv + argc}));
  } catch (const std::exception&) {
    std::_Exit(kClientFailed);
  }
}
TENON_BEFORE_MAIN(call_if_asked);

}  // namespace

std::optional<int> run_as_inner_call(const std::vector<std::string>& words,
                                     const Environment& environment) {
  const std::string doorbell = value_of(environment, kCallsVariable);
  if (doorbell.empty()) return std::nullopt;
  const std::vector<std::string> operands = operands_among(words);
  if (operands.empty() || operands.front() != "call") return std::nullopt;
  if (operands.size() < 2 || operands.size() > 3)
    return fail_with(
        "tenon: Write: tenon call TOOL JSON. Put the JSON in single quotes, or write - to read it "
        "from standard input.",
        kClientMisused);
  try {
    return pass_on(doorbell, {operands[1], operands.size() == 3 ? operands[2] : ""});
  } catch (const std::runtime_error& error) {
    return fail_with(std::string("tenon: ") + error.what(), kClientFailed);
  }
}

std::string decode_arguments(std::string_view bytes) {
  if (encoding_of(bytes, "").bom.empty() && !is_valid_utf8(bytes))
    throw Error(ErrorKind::config,
                "The JSON on standard input is not UTF-8. Convert it with iconv.");
  return decode_marked(bytes);
}

void link_call_client() {}

}  // namespace tenon
