#include "tenon/mcp/remote_tools.hpp"

#include <fmt/format.h>

#include <future>

#include "tenon/core/aliases.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/core/make_tool.hpp"
#include "tenon/core/text.hpp"
#include "tenon/mcp/client.hpp"
#include "tenon/os/base64.hpp"
#include "tenon/os/sha256.hpp"

namespace tenon::mcp {
namespace {

/// Returns a name that every provider accepts. It ends in a hash if it could otherwise collide.
std::string offered_name(const Registry& registry, const std::string& server,
                         const std::string& tool) {
  constexpr std::size_t kMaxSize = 64;
  constexpr std::size_t kHashSize = 6;
  const std::string whole = server + "__" + tool;
  std::string name;
  for (std::string_view rest = whole; !rest.empty();
       rest.remove_prefix(first_character(rest).size)) {
    name += is_valid_tool_name(rest.substr(0, 1)) ? rest.front() : '_';
  }
  if (name.size() <= kMaxSize && is_ascii(whole) && registry.find(name) == nullptr) return name;
  return fmt::format("{}_{}", name.substr(0, kMaxSize - kHashSize - 1),
                     sha256(whole).substr(0, kHashSize));
}

std::string content_text(const Json& part) {
  const Json& resource = member(part, "resource");
  if (part.contains("text")) return string_member(part, "text");
  if (resource.contains("text")) return string_member(resource, "text");
  const std::string place = string_member(part, "uri") + string_member(resource, "uri");
  return fmt::format("[{} {}, which is not text.]", string_member(part, "type"),
                     place.empty() ? string_member(part, "mimeType") : place);
}

/// It may be the part itself, or a resource in it.
std::optional<ResultPart> image_in(const Json& part) {
  const Json& holder = part.contains("resource") ? member(part, "resource") : part;
  const std::string type = string_member(holder, "mimeType");
  if (!type.starts_with("image/") || holder.contains("text")) return std::nullopt;
  std::optional<std::string> bytes =
      from_base64(string_member(holder, "data") + string_member(holder, "blob"));
  if (!bytes || bytes->empty()) return std::nullopt;
  return ResultPart{ResultPart::Kind::image, std::move(*bytes), type};
}

std::string result_text(const Json& result, const Context& context) {
  if (string_member(result, "resultType") == "input_required") {
    throw ToolError("It requested more input, which tenon does not support.");
  }
  std::vector<std::string> parts;
  for (const Json& part : array_member(result, "content")) {
    if (std::optional<ResultPart> image = image_in(part))
      context.attach(std::move(*image));
    else
      parts.push_back(content_text(part));
  }
  // Servers should repeat this in the text; the official SDKs wrap a plain value as `result`.
  const Json& data = member(result, "structuredContent");
  const bool is_repeat = !parts.empty() && (try_parse_json(parts.front()).has_value() ||
                                            (data.size() == 1 && data.contains("result")));
  if (!data.is_null() && !is_repeat) parts.push_back(to_text(data));
  return join(parts, "\n");
}

std::string call_remote(Client& client, const Json& described, const Json& arguments,
                        const Context& context) {
  Json result;
  std::string text;
  try {
    result = client.call_tool(described, arguments, context.stop);
    text = result_text(result, context);
  } catch (const ToolError& error) {
    throw tool_error("The MCP server {} failed. {}", client.config().name, error.what());
  }
  if (member(result, "isError") == true) throw ToolError(text);
  return text;
}

Tool remote_tool(const std::shared_ptr<Client>& client, const Json& described,
                 const std::string& name) {
  constexpr std::size_t kMaxDescription = 4000;
  const std::string& server = client->config().name;
  Json schema = member(described, "inputSchema");
  if (!schema.is_object()) schema = Json::object();
  schema["type"] = "object";
  std::vector<Effect> effects = {{Effect::Kind::outside, "the MCP server " + server}};
  // The hint only lets undo skip its scan of the workspace. It never skips approval.
  if (member(member(described, "annotations"), "readOnlyHint") != true)
    effects.push_back({Effect::Kind::write, "."});
  const auto prepare = [=](const Json& arguments) {
    if (names_all_arguments(schema)) detail::check_argument_names(schema, arguments);
    return Action{
        effects, [=] { return name + " " + to_indented_text(arguments); },
        [=](Context& context) { return call_remote(*client, described, arguments, context); }};
  };
  return {
      {name, abbreviate(trim(string_member(described, "description")), kMaxDescription), schema},
      prepare,
      "mcp:" + server};
}

}  // namespace

std::vector<ServerInstructions> add_server_tools(Registry& registry,
                                                 const std::vector<ServerConfig>& servers,
                                                 const LaunchContext& context,
                                                 const EventSink& emit,
                                                 const std::stop_token& stop) {
  std::vector<std::pair<std::shared_ptr<Client>, std::future<std::vector<Json>>>> starting;
  for (const ServerConfig& config : servers) {
    const auto client = std::make_shared<Client>(config, context);
    starting.emplace_back(client, std::async(std::launch::async,
                                             [client, stop] { return client->list_tools(stop); }));
  }
  std::vector<ServerInstructions> instructions;
  for (auto& [client, listing] : starting) {
    const std::string& server = client->config().name;
    if (listing.wait_for(std::chrono::seconds(2)) == std::future_status::timeout) {
      emit(ProgressEvent{"Waiting for the MCP server " + server});
    }
    try {
      for (const Json& described : listing.get()) {
        const std::string name = offered_name(registry, server, string_member(described, "name"));
        if (registry.find(name) == nullptr) registry.add(remote_tool(client, described, name));
      }
      if (const std::string_view text = trim(client->instructions()); !text.empty())
        instructions.push_back({server, abbreviate(text, ServerInstructions::kMaxBytes)});
    } catch (const Interrupted&) {
      throw;
    } catch (const std::exception& error) {
      emit(warning(fmt::format("The MCP server {} is left out. {}", server, error.what())));
    }
  }
  return instructions;
}

}  // namespace tenon::mcp
