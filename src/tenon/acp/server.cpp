#include "tenon/acp/server.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <list>

#include "tenon/acp/editor_session.hpp"
#include "tenon/acp/parameters.hpp"
#include "tenon/core/text.hpp"

namespace tenon::acp {
namespace {

constexpr std::size_t kMaxOpenSessions = 200;
constexpr std::size_t kSessionsOnPage = 100;

Json capabilities() {
  const Json supported = Json::object();
  return {{"loadSession", true},
          {"promptCapabilities", {{"image", true}, {"audio", false}, {"embeddedContext", true}}},
          {"mcpCapabilities", {{"http", true}, {"sse", true}}},
          {"sessionCapabilities",
           {{"list", supported},
            {"resume", supported},
            {"close", supported},
            {"additionalDirectories", supported}}}};
}

/// A cursor is the number of sessions on the pages before.
std::size_t read_cursor(const Json& parameters) {
  if (member(parameters, "cursor").is_null()) return 0;
  const std::string text = required_string(parameters, "cursor");
  const std::string_view digits = text;
  std::size_t number = 0;
  if (std::from_chars(digits.begin(), digits.end(), number).ptr != digits.end() || number == 0 ||
      number % kSessionsOnPage != 0)
    throw invalid_parameters("The cursor is not one that tenon gave.");
  return number;
}

RequestError other_workspace(const fs::path& workspace) {
  return invalid_parameters("That session belongs to the workspace " + workspace.string() + ".");
}

class Server {
 public:
  Server(const ConfigurationSources& sources, const Commands& commands,
         json_rpc::Connection& connection)
      : sources_(sources), client_(connection), services_{client_, commands, shared_} {}
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  // NOLINTNEXTLINE(bugprone-exception-escape): work without an id is never refused.
  ~Server() {
    for (EditorSession& session : sessions_) session.close(nullptr);
  }

  Client& client() { return client_; }

  void receive(const Json& message) {
    const std::string method = string_member(message, "method");
    const Json& id = member(message, "id");
    const Json& parameters = member(message, "params");
    sessions_.remove_if(
        [](EditorSession& one) { return one.is_closed() && one.requests().is_idle(); });
    if (id.is_null()) return notice(method, parameters);
    try {
      serve(method, id, parameters);
    } catch (const std::exception&) {
      client_.respond(id, []() -> Json { throw; });
    }
  }

 private:
  using Opening = EditorSession::Opening;

  void notice(const std::string& method, const Json& parameters) {
    for (EditorSession& session : sessions_) {
      if (method == "$/cancel_request") session.requests().cancel(member(parameters, "requestId"));
      if (method == "session/cancel" && session.id() == string_member(parameters, "sessionId"))
        session.requests().cancel_prompts();
    }
  }

  void serve(const std::string& method, const Json& id, const Json& parameters) {
    const auto text = [&](const char* key) { return required_string(parameters, key); };
    if (method == "session/new")
      return add(new_session_id(), parameters).open(id, Opening::created);
    if (method == "session/load") return reopen(id, parameters, Opening::loaded);
    if (method == "session/resume") return reopen(id, parameters, Opening::resumed);
    if (method == "session/prompt")
      return named(parameters).prompt(id, member(parameters, "prompt"));
    if (method == "session/set_mode") return named(parameters).set_mode(id, text("modeId"));
    if (method == "session/set_config_option")
      return named(parameters).set_option(id, text("configId"), text("value"));
    if (method == "session/close") return named(parameters).close(id);
    client_.respond(id, [&] { return answer(method, parameters); });
  }

  Json answer(const std::string& method, const Json& parameters) {
    if (method == "initialize") return initialize(member(parameters, "clientCapabilities"));
    if (method == "session/list") return list(parameters);
    if (method == "authenticate") throw invalid_parameters("Run `tenon login` in a terminal.");
    if (method != "session/cancel")
      throw RequestError(json_rpc::kMethodNotFound, "Method not found");
    notice(method, parameters);  // Some clients send it as a request.
    return Json::object();
  }

  Json initialize(const Json& abilities) {
    client_.shows_notices = member(member(abilities, "session"), "notices").is_object();
    Json methods = Json::array();
    if (member(member(abilities, "auth"), "terminal") == true) {
      methods.push_back({{"type", "terminal"},
                         {"id", "login"},
                         {"name", "Choose a service, and save its key"},
                         {"args", Json::array({"login"})}});
    }
    return {{"protocolVersion", kProtocolVersion},
            {"agentCapabilities", capabilities()},
            {"authMethods", std::move(methods)},
            {"agentInfo", {{"name", "tenon"}, {"version", TENON_VERSION}}}};
  }

  Json list(const Json& parameters) const {
    const std::size_t start = read_cursor(parameters);
    const fs::path folder = string_member(parameters, "cwd");
    if (!folder.empty() && !folder.is_absolute())
      throw invalid_parameters("`cwd` must be an absolute path.");
    std::vector<ListedSession> all;
    if (folder.empty() || path_exists(folder)) all = stored_sessions(folders(), real_path(folder));
    Json page = {{"sessions", Json::array()}};
    for (std::size_t i = start; i < all.size() && i - start < kSessionsOnPage; ++i) {
      page["sessions"].push_back(
          {{"sessionId", all[i].id},
           {"cwd", (folder.empty() ? all[i].workspace : folder).string()},
           {"title", as_title(all[i].title())},
           {"updatedAt",
            fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(all[i].updated / 1'000'000'000))}});
    }
    if (start < all.size() && all.size() - start > kSessionsOnPage)
      page["nextCursor"] = std::to_string(start + kSessionsOnPage);
    return page;
  }

  Folders folders() const { return Folders::of(sources_.environment); }

  EditorSession* find(const std::string& id) {
    const auto found = std::ranges::find_if(
        sessions_, [&](const EditorSession& one) { return one.id() == id && !one.is_closed(); });
    return found == sessions_.end() ? nullptr : &*found;
  }

  EditorSession& named(const Json& parameters) {
    EditorSession* session = find(required_string(parameters, "sessionId"));
    if (session == nullptr) throw RequestError(kNotFound, "No session with that id is open.");
    return *session;
  }

  EditorSession& add(const std::string& id, const Json& parameters) {
    if (sessions_.size() >= kMaxOpenSessions)
      throw RequestError(
          json_rpc::kInvalidRequest,
          fmt::format("At most {} sessions can be open. Close one.", kMaxOpenSessions));
    return sessions_.emplace_back(services_, id, read_folder(parameters),
                                  read_sources(parameters, sources_));
  }

  void require_stored(const std::string& id, const fs::path& workspace) const {
    for (const fs::path& place : {workspace, fs::path()}) {
      for (const ListedSession& one : stored_sessions(folders(), place)) {
        if (one.id != id) continue;
        if (one.workspace != workspace) throw other_workspace(one.workspace);
        return;
      }
    }
    throw RequestError(kNotFound, fmt::format("There is no session \"{}\".", abbreviate(id, 80)));
  }

  /// A session that is open keeps its jobs and answers, unless its folders or servers change.
  void reopen(const Json& request, const Json& parameters, Opening opening) {
    const std::string id = required_string(parameters, "sessionId");
    const ConfigurationSources sources = read_sources(parameters, sources_);
    if (EditorSession* open = find(id)) {
      if (open->workspace() != sources.folder) throw other_workspace(open->workspace());
      if (open->has_sources(sources)) return open->open(request, opening);
      open->close(nullptr);
    } else {
      require_stored(id, sources.folder);
    }
    std::shared_future<void> predecessor;
    for (const EditorSession& closing : sessions_) {
      if (closing.id() == id) predecessor = closing.ended();
    }
    add(id, parameters).open(request, opening, predecessor);
  }

  const ConfigurationSources& sources_;
  Client client_;
  SharedResources shared_;
  Services services_;
  std::list<EditorSession> sessions_;
};

}  // namespace

void serve_editor(const ConfigurationSources& sources, const Commands& commands, int input,
                  int output, const std::stop_token& stop) {
  json_rpc::Connection connection(input, output);
  Server server(sources, commands, connection);
  connection.serve([&](const Json& message) { server.receive(message); }, stop,
                   [&](const Json& response) { server.client().receive_response(response); });
}

}  // namespace tenon::acp
