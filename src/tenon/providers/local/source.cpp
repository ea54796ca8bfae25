#include "tenon/providers/local/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/sha256.hpp"

namespace tenon {
namespace {

bool is_name_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-' || c == '_' || c == '.';
}

/// Returns a readable name that is valid in Ollama and unique for each `identity`.
std::string stored_name_for(const fs::path& path, const std::string& identity) {
  std::string name = ascii_lower((is_gguf(path.native()) ? path.stem() : path.filename()).string());
  std::erase_if(name, [](char c) { return !is_name_character(c); });
  name.erase(0, name.find_first_not_of("-_."));
  return fmt::format("{}{}:{}", kStoredPrefix, name.empty() ? "model" : name.substr(0, 60),
                     sha256(identity).substr(0, 12));
}

ModelSource disk_source(const fs::path& given) {
  const fs::path path = fs::canonical(given);
  ModelSource source{ModelSource::Kind::disk, given.string(), ""};
  if (fs::is_directory(path)) {
    std::vector<std::string> names;
    for (const auto& entry : fs::directory_iterator(path)) names.push_back(entry.path().filename());
    std::ranges::sort(names);
    for (const auto& name : choose_model_files(names, source.label)) {
      source.disk_files.push_back(path / name);
    }
  } else {
    // Not the canonical path: in the hub's cache, each part is a link to a file with another name.
    const std::vector<std::string> parts = parts_of_gguf(fs::absolute(given));
    source.disk_files.assign(parts.begin(), parts.end());
    if (parts.size() == 1) source.disk_files = {path};
  }
  std::string identity;
  for (const fs::path& file : source.disk_files) {
    identity += fmt::format("{} {} {}\n", file.string(), fs::file_size(file),
                            fs::last_write_time(file).time_since_epoch().count());
  }
  source.stored_name = stored_name_for(path, identity);
  return source;
}

bool is_hub_name(const std::vector<std::string_view>& parts) {
  const auto is_plain = [](std::string_view part) {
    return !part.empty() && !part.starts_with('.') &&
           std::ranges::all_of(ascii_lower(part), is_name_character);
  };
  return parts.size() >= 2 && std::ranges::all_of(parts, is_plain) &&
         is_gguf(parts.back()) == (parts.size() > 2);
}

ModelSource hub_source(const std::string& text) {
  const std::size_t colon = std::min(text.find(':'), text.size());
  const std::vector<std::string_view> parts = split(std::string_view(text).substr(0, colon), '/');
  if (!is_hub_name(parts) || (colon < text.size() && parts.size() > 2)) {
    throw config_error(
        "There is no model at \"{}\". For a local model, -m takes a GGUF file, "
        "a safetensors folder or OWNER/REPO[/FILE.gguf] on the hub. For a "
        "hosted one, set its provider's key, or --base-url.",
        text);
  }
  ModelSource source{ModelSource::Kind::hub, text, stored_name_for(text, "hub " + text)};
  source.repository = fmt::format("{}/{}", parts[0], parts[1]);
  if (colon < text.size()) source.quantisation = text.substr(colon + 1);
  if (parts.size() > 2) source.wanted_file = text.substr(source.repository.size() + 1);
  return source;
}

ModelSource default_source() {
  const std::string file = "Qwen3-4B-Instruct-2507-Q4_K_M.gguf";
  ModelSource source = hub_source("unsloth/Qwen3-4B-Instruct-2507-GGUF/" + file);
  source.revision = "a06e946bb6b655725eafa393f4a9745d460374c9";
  source.pinned = {
      {file, 2'497'281'120, "3605803b982cb64aead44f6c1b2ae36e3acdb41d8e46c8a94c6533bc4c67e597"}};
  return source;
}

bool is_safetensors_part(const std::string& name) {
  constexpr std::array<std::string_view, 8> kCompanions = {
      "config.json",       "generation_config.json",  "tokenizer.json",  "tokenizer_config.json",
      "added_tokens.json", "special_tokens_map.json", "tokenizer.model", "chat_template.jinja"};
  return name.ends_with(".safetensors") || std::ranges::count(kCompanions, name) > 0;
}

/// A vision projector and an importance matrix are GGUF files too, but no models.
bool starts_gguf_model(const std::string& name) {
  const std::string file = ascii_lower(fs::path(name).filename().string());
  return is_gguf(name) && !contains(file, "mmproj") && !file.starts_with("imatrix") &&
         parts_of_gguf(name).front() == name;
}

bool has_quantisation(const std::string& name, const std::string& quantisation) {
  const std::string file =
      "-" + replace_all(ascii_lower(fs::path(name).filename().string()), ".", "-");
  const std::string word = ascii_lower(quantisation);
  return contains(file, "-" + word + "-") || contains(file, "_" + word + "-");
}

}  // namespace

bool is_gguf(std::string_view name) { return ascii_lower(name).ends_with(".gguf"); }

bool is_stored_name(std::string_view name) {
  return name.starts_with(kStoredPrefix) && contains(name, ":");
}

ModelSource parse_model_source(const std::string& text) {
  if (text.empty()) return default_source();
  if (is_stored_name(text)) return {ModelSource::Kind::stored, text, text};
  try {
    return fs::exists(text) ? disk_source(text) : hub_source(text);
  } catch (const fs::filesystem_error& error) {
    throw config_error("The model {} can't be read: {}.", text, error.code().message());
  }
}

std::vector<std::string> parts_of_gguf(const std::string& name) {
  constexpr std::string_view kForm = "-00001-of-00003.gguf";
  if (name.size() < kForm.size() || !is_gguf(name)) return {name};
  const std::size_t start = name.size() - kForm.size();
  const std::string_view digits = std::string_view(name).substr(start + 10, 5);
  int count = 0;
  if (name[start] != '-' || name.substr(start + 6, 4) != "-of-" ||
      std::from_chars(digits.begin(), digits.end(), count).ptr != digits.end() || count < 1)
    return {name};
  std::vector<std::string> parts;
  for (int part = 1; part <= count; ++part)
    parts.push_back(fmt::format("{}-{:05}{}", name.substr(0, start), part, name.substr(start + 6)));
  return parts;
}

std::vector<std::string> choose_model_files(const std::vector<std::string>& names,
                                            const std::string& place,
                                            const std::string& quantisation) {
  const auto filter = [&](const auto& wanted) {
    std::vector<std::string> chosen;
    std::ranges::copy_if(names, std::back_inserter(chosen), wanted);
    return chosen;
  };
  const auto ggufs = filter(starts_gguf_model);
  const auto matching = filter([&](const std::string& name) {
    return starts_gguf_model(name) &&
           has_quantisation(name, quantisation.empty() ? "Q4_K_M" : quantisation);
  });
  if (matching.size() == 1) return parts_of_gguf(matching.front());
  if (!quantisation.empty())
    throw config_error("{} has no single GGUF model of the kind {}. It has: {}", place,
                       quantisation, ggufs.empty() ? "none" : join(ggufs, ", "));
  if (ggufs.size() == 1) return parts_of_gguf(ggufs.front());
  auto safetensors =
      filter([](auto& name) { return !contains(name, "/") && is_safetensors_part(name); });
  if (std::ranges::any_of(safetensors, [](auto& name) { return name.ends_with(".safetensors"); }))
    return safetensors;
  if (ggufs.empty()) {
    throw config_error("{} contains no GGUF or safetensors file. Name another model.", place);
  }
  throw config_error("{} contains several models. Append one of these to its name: /{}", place,
                     join(ggufs, ", /"));
}

}  // namespace tenon
