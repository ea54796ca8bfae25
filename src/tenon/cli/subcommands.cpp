#include "tenon/cli/invocation.hpp"

namespace tenon::cli {

std::vector<Subcommand> subcommands() {
  return {
      {"run", "Do one task, and print the answer", run, {{"prompt", "Piped input is added to it"}}},
      {"demo", "Watch a real task on a sample project", demo},
      {"serve", "Keep the local model loaded", serve},
      {"tools",
       "List the tools; `tools new NAME` writes one of your own",
       list_tools,
       {{"new", "The word new"}, {"name", "NAME for Python, NAME.sh for a script"}}},
      {"mcp", "Serve the tools over MCP, on standard input and output", serve_mcp},
      {"acp",
       "Serve an editor over the Agent Client Protocol",
       serve_editor,
       {{"login", "The word login: like `tenon login`, for an editor"}}},
      {"call",
       "Run one tool, with no model",
       call,
       {{"tool", "Its name", true}, {"arguments", "A JSON object, or - to read one from input"}}},
      {"sessions", "List this workspace's sessions", list_sessions},
      {"show", "Print a session", show, {{"id", "Default: the latest"}}},
      {"replay",
       "Make a session's calls again, and compare the results",
       replay,
       {{"session", "An id or a file", true}}},
      {"diff", "Show what the latest task changed", diff},
      {"undo", "Undo what the latest task changed", undo, {{"n", "How many tasks (default: 1)"}}},
      {"redo", "Redo the latest undone task", redo},
      {"recover",
       "List what undo has replaced, or put a path back",
       recover,
       {{"path", "A file or a folder"}, {"version", "Default: 1, the latest"}}},
      {"gc", "Show what is stored, and free that of workspaces that are gone", gc},
      {"login", "Choose a service, and save its key", login},
      {"doctor", "Check the setup, and say how to fix problems", doctor},
      {"completions",
       "Print completions for a shell",
       completions,
       {{"shell", "bash, zsh or fish", true}}},
      {"manual", "Print the source of the manual page", manual},
      {"trust", "Trust this folder's settings", trust},
  };
}

}  // namespace tenon::cli
