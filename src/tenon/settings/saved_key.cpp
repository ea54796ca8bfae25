#include "tenon/settings/saved_key.hpp"

#include "tenon/core/json.hpp"
#include "tenon/core/make_error.hpp"
#include "tenon/os/encoding.hpp"

namespace tenon {
namespace {

constexpr int kSavedKeyVersion = 1;

}  // namespace

fs::path saved_key_file(const Folders& folders) { return folders.state / "key.json"; }

std::optional<SavedKey> read_saved_key(const Folders& folders) {
  const fs::path path = saved_key_file(folders);
  const std::string text = read_or_empty(path);
  if (text.empty()) return std::nullopt;
  const Json json = json_or_null(decode_marked(text));
  SavedKey saved{string_member(json, "provider"), string_member(json, "base_url"),
                 string_member(json, "key")};
  if (integer_member(json, "version") > kSavedKeyVersion)
    throw config_error("A newer version of tenon wrote {}. Update tenon, or delete that file.",
                       path.string());
  if (saved.provider.empty() || saved.base_url.empty() || saved.key.empty())
    throw config_error("{} is damaged. Run `tenon login`, or delete it.", path.string());
  return saved;
}

void save_key(const Folders& folders, const SavedKey& saved) {
  make_private_folders(folders.state);
  write_private_file(saved_key_file(folders), to_text({{"version", kSavedKeyVersion},
                                                       {"provider", saved.provider},
                                                       {"base_url", saved.base_url},
                                                       {"key", saved.key}}) +
                                                  "\n");
}

}  // namespace tenon
