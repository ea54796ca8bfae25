// `demo` and `serve`.
#include "tenon/app/local_models.hpp"

#include <fmt/format.h>

#include <array>

#include "tenon/cli/invocation.hpp"

namespace tenon::cli {
namespace {

constexpr const char* kDemoTask = "Set TAX_RATE to 0.09.";
constexpr const char* kReadingTask = "Read requirements.txt.";

constexpr std::array<std::pair<const char*, const char*>, 4> kSampleProject = {{
    {"README.md", "# Shop\n\nAdds up a shopping cart.\n"},
    {"requirements.txt", "flask==3.0.2\nrequests>=2.31\n"},
    {"shop/cart.py",
     "TAX_RATE = 0.07\n\n\ndef total(prices):\n    return sum(prices) * (1 + TAX_RATE)\n"},
    {"shop/main.py", "from cart import total\n\nprint(total([4.5, 12]))\n"},
}};

void write_sample(const fs::path& folder, Console& console) {
  console.note(fmt::format("A sample project, in the scratch folder {}:", folder.string()));
  for (const auto& [name, content] : kSampleProject) {
    write_private_file(folder / name, content);
    console.note(fmt::format("  {}", name));
  }
}

}  // namespace

int demo(Invocation& invocation) {
  return invocation.reporting_as_task(kDemoTask, [&] {
    constexpr const char* kMaxSteps = "12";
    const TemporaryFolder scratch(fs::temp_directory_path() / "tenon-demo-");
    SettingLayer& flags = invocation.arguments.sources.flags;
    flags["workspace"] = {{scratch.path()}, "the demo"};
    flags.try_emplace("mode", SettingValue{{"auto"}, "the demo"});
    flags.try_emplace("max_steps", SettingValue{{kMaxSteps}, "the demo"});
    flags["trace"] = {{"true"}, "the demo"};
    Configuration config = configure_with_model(invocation);
    const TemporaryFolder state(fs::temp_directory_path() / "tenon-state-");
    config.folders.state = state.path();  // Nobody will resume it.
    write_sample(scratch.path(), invocation.console);

    DemoSession demo = open_demo_session(config, invocation.frontend(), invocation.stop());
    const std::string task = demo.has_tiny_model ? kReadingTask : kDemoTask;
    invocation.console.note("\nThe task: " + task);
    const int code = exit_code(demo.session.run(task, invocation.stop()));
    invocation.console.note("\nThe scratch folder is removed. Run tenon in a project of your own.");
    return code;
  });
}

int serve(Invocation& invocation) {
  const Configuration config = invocation.configure(Load::without_mcp_servers);
  const auto announce = [&](const LocalServer& server) {
    invocation.console.note(
        server.is_ours
            ? fmt::format("Serving, with a window of {} tokens. Ctrl-C stops it.", server.window)
            : "Another `tenon serve` already keeps this model loaded.");
    invocation.console.out(
        fmt::format("LLM_BASE_URL={}\nLLM_MODEL_ID={}\n", server.url, server.model));
  };
  serve_local_model(config, invocation.quiet_frontend(), announce, invocation.stop());
  return kExitDone;
}

}  // namespace tenon::cli
