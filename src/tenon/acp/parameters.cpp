#include "tenon/acp/parameters.hpp"

#include <fmt/format.h>

#include "tenon/acp/protocol.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/base64.hpp"
#include "tenon/os/url.hpp"
#include "tenon/settings/secret_variables.hpp"

namespace tenon::acp {
namespace {

fs::path existing_folder(const Json& value, std::string_view name) {
  const std::string text = value.is_string() ? value.get<std::string>() : "";
  std::error_code missing;
  if (!text.starts_with('/') || contains(text, {"\0", 1}) || !fs::is_directory(text, missing))
    throw invalid_parameters(
        fmt::format("`{}` must be the absolute path of a folder, but it is {}.", name,
                    abbreviate(to_text(value), 300)));
  return text;
}

Environment named_values(const Json& list) {
  Environment values;
  for (const Json& item : list)
    values[required_string(item, "name")] = required_string(item, "value");
  return values;
}

/// In the form of `.mcp.json`. The client has already filled in any variables.
Json server_entry(const Json& server, Redactor& redactor) {
  Json entry = {{"literal", true}};
  for (const char* key : {"type", "command", "args", "url"}) {
    if (server.contains(key)) entry[key] = server[key];
  }
  Environment secrets = named_values(array_member(server, "env"));
  for (const auto& [name, value] : secrets) entry["env"][name] = value;
  for (const auto& [name, value] : named_values(array_member(server, "headers"))) {
    entry["headers"][name] = value;
    const std::string token = value.substr(value.rfind(' ') + 1);
    secrets[replace_all(name, "-", "_")] = token;
    if (ascii_lower(name) == "authorization") redactor.add(token);
  }
  add_secrets_in(secrets, redactor);
  return entry;
}

std::string decoded_member(const Json& object, std::string_view key) {
  std::optional<std::string> bytes = from_base64(required_string(object, key));
  if (!bytes) throw invalid_parameters(fmt::format("`{}` must be base64.", key));
  return std::move(*bytes);
}

/// What a URI names.
struct Resource {
  std::string name;  ///< For a file, its path: from the workspace if it is in there.
  bool is_file = false;
  std::string part = {};  ///< Such as "#L10:20".
};

Resource resource_at(const std::string& uri, const fs::path& folder) {
  std::string_view rest = uri;
  for (const std::string_view scheme : {"file://localhost/", "file:///", "file:/", "/"}) {
    if (!rest.starts_with(scheme) || rest.substr(scheme.size()).starts_with('/')) continue;
    rest.remove_prefix(scheme.size() - 1);
    // Not every client escapes a path.
    const bool is_literal = path_exists(rest);
    const std::size_t end =
        is_literal ? rest.size() : std::min(rest.find_first_of("?#"), rest.size());
    const fs::path path = is_literal ? std::string(rest) : unescape_url(rest.substr(0, end));
    return {is_beneath(path, folder) ? path.lexically_relative(folder) : path, true,
            std::string(rest.substr(end))};
  }
  return {uri};
}

class PromptReader {
 public:
  explicit PromptReader(const fs::path& folder) : folder_(folder) {}

  void add(const Json& block) {
    const std::string type = required_string(block, "type");
    if (type == "text") return add_text(required_string(block, "text"));
    if (type == "resource_link") return add_link(block);
    if (type == "resource") return add_embedded(member(block, "resource"));
    if (type != "image")
      throw invalid_parameters(
          fmt::format("A prompt can't have {} content.", abbreviate(type, 40)));
    prompt_.attachments.push_back(
        {fmt::format("image {}", prompt_.attachments.size() + 1), decoded_member(block, "data")});
  }

  Prompt finish() && {
    if (is_blank(prompt_.text) && prompt_.attachments.empty())
      throw invalid_parameters("The prompt is empty.");
    prompt_.text = is_blank(prompt_.text) ? "(See the attachment.)" : trim(prompt_.text);
    return std::move(prompt_);
  }

 private:
  void append(const std::string& text, char separator) {
    const bool is_apart = prompt_.text.empty() || contains(" \n", tail_bytes(prompt_.text, 1)) ||
                          contains(" \n", text.substr(0, 1));
    prompt_.text += is_apart ? text : separator + text;
  }

  void add_text(const std::string& text) {
    append(text, std::exchange(ends_with_text_, true) ? '\n' : ' ');
  }

  Resource mention(const Json& holder) {
    Resource resource = resource_at(required_string(holder, "uri"), folder_);
    append((resource.is_file ? "@" : "") + resource.name + resource.part, ' ');
    ends_with_text_ = false;
    return resource;
  }

  void add_link(const Json& block) {
    if (const Resource resource = mention(block); resource.is_file)
      prompt_.attachments.push_back({resource.name});
  }

  void add_embedded(const Json& embedded) {
    const Resource resource = mention(embedded);
    const bool is_text = embedded.contains("text");
    std::optional content =
        is_text ? required_string(embedded, "text") : decoded_member(embedded, "blob");
    // From the disk, tenon can also read a PDF, or text in another encoding.
    if (resource.is_file && !is_text &&
        !string_member(embedded, "mimeType").starts_with("image/") &&
        path_exists(folder_ / resource.name))
      content.reset();
    prompt_.attachments.push_back({resource.name, std::move(content)});
  }

  const fs::path& folder_;
  // A client may be a program that passes on anyone's text, so the boundary holds.
  Prompt prompt_{"", Prompt::Author::script};
  bool ends_with_text_ = false;
};

}  // namespace

fs::path read_folder(const Json& parameters) {
  return existing_folder(member(parameters, "cwd"), "cwd");
}

ConfigurationSources read_sources(const Json& parameters, ConfigurationSources sources) {
  sources.folder = real_path(read_folder(parameters));
  sources.redactor = std::make_shared<Redactor>();  // Sessions add to it on their own threads.
  add_secrets_in(sources.environment, *sources.redactor);
  for (const Json& folder : array_member(parameters, "additionalDirectories")) {
    SettingValue& added = sources.flags["add_dir"];
    added.words.push_back(existing_folder(folder, "additionalDirectories"));
    added.origin = "--add-dir";
  }
  Json servers = Json::object();
  for (const Json& server : array_member(parameters, "mcpServers"))
    servers[required_string(server, "name")] = server_entry(server, *sources.redactor);
  if (!servers.empty()) sources.flags[kServersKey] = {{to_text(servers)}, "The editor"};
  return sources;
}

Prompt read_prompt(const Json& blocks, const fs::path& folder) {
  if (!blocks.is_array()) throw invalid_parameters("`prompt` must be a list of content blocks.");
  PromptReader reader(folder);
  for (const Json& block : blocks) reader.add(block);
  return std::move(reader).finish();
}

}  // namespace tenon::acp
