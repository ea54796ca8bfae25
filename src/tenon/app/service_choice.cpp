#include "tenon/app/service_choice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/url.hpp"
#include "tenon/providers/local/serving.hpp"
#include "tenon/providers/local/source.hpp"
#include "tenon/providers/model_facts.hpp"
#include "tenon/providers/server_facts.hpp"

namespace tenon {
namespace {

std::string variable_in(const Configuration& config, std::string_view variable) {
  return variable.empty() ? "" : std::string(trim(value_of(config.environment, variable)));
}

bool is_tenon_serve(const Configuration& config) {
  const ModelSettings& model = config.settings.model;
  if (is_stored_name(model.id)) return parse_url(model.base_url).value().is_loopback();
  return std::ranges::count(served_models(ModelStore(config.folders.model_store())),
                            server_url(model.base_url), &ServedModel::url) > 0;
}

/// As the user has set it: the URL that a token belongs to, or "".
std::string url_of_token(const Configuration& config, const Site& site) {
  return site.takes_only_bearer ? variable_in(config, site.url_variable) : "";
}

bool has_usable_key(const Configuration& config, const Site& site) {
  if (variable_in(config, site.key_variable).empty()) return false;
  const std::string& named = config.settings.model.base_url;
  if (named.empty())
    return !site.base_url.empty() || !variable_in(config, site.url_variable).empty();
  const std::string own = url_of_token(config, site);
  return own.empty() || parse_url(own) == parse_url(named);
}

/// The first whose key is set, else the default. With another URL, a token comes before a key: the
/// key is then likely to be the vendor's, and the token the gateway's.
const Site& keyed_site(const Configuration& config, const Preset& preset) {
  const Site* chosen = nullptr;
  for (const Site& site : preset.sites) {
    if (has_usable_key(config, site) && (chosen == nullptr || !url_of_token(config, site).empty()))
      chosen = &site;
  }
  return chosen == nullptr ? preset.sites.front() : *chosen;
}

struct KeyedPreset {
  const Preset* preset;
  const Site* site;
};

/// Of the secondary keys, a token with its own URL is the most deliberate, so it stands alone.
std::vector<KeyedPreset> presets_with_key(const Configuration& config, bool is_secondary) {
  std::vector<KeyedPreset> keyed;
  for (const Preset& preset : *config.settings.model.presets) {
    const auto site = std::ranges::find_if(preset.sites, [&](const Site& one) {
      return one.is_secondary == is_secondary && has_usable_key(config, one);
    });
    if (site == preset.sites.end()) continue;
    if (!url_of_token(config, *site).empty()) return {{&preset, &*site}};
    keyed.push_back({&preset, &*site});
  }
  return keyed;
}

/// Null if there is none.
const Preset* preset_with_key(const Configuration& config, bool is_secondary) {
  const std::vector<KeyedPreset> keyed = presets_with_key(config, is_secondary);
  if (keyed.size() <= 1) return keyed.empty() ? nullptr : keyed.front().preset;
  std::vector<std::string> names;
  names.reserve(keyed.size());
  for (const auto& [preset, site] : keyed)
    names.push_back(fmt::format("{} ({})", preset->name, site->key_variable));
  throw config_error("Several providers have a key: {}. Choose one with --provider.",
                     join(names, ", "));
}

/// A name that the local provider takes stays with it, so that a private prompt does not go to a
/// service. Null then, or if there is no key.
const Preset* preset_by_lesser_key(const Configuration& config) {
  const std::string& id = config.settings.model.id;
  if (ascii_lower(id).ends_with("gguf") || is_stored_name(id) ||
      (contains(id, "/") && path_exists(id)))
    return nullptr;
  if (const Preset* preset = contains(id, "/") ? nullptr : preset_with_key(config, true))
    return preset;
  if (!config.saved_key_problem.empty()) throw config_error("{}", config.saved_key_problem);
  if (!config.saved_key) return nullptr;
  const Preset* saved = find_preset(config.saved_key->provider, *config.settings.model.presets);
  return saved != nullptr && (!contains(id, "/") || contains(saved->model, "/")) ? saved : nullptr;
}

const Preset* preset_by_key(const Configuration& config) {
  const Preset* preset = preset_with_key(config, false);
  // This applies even if a provider's own key is set: LLM_API_KEY would be the one that is sent,
  // and it may belong to another service.
  if (!variable_in(config, "LLM_API_KEY").empty()) {
    throw config_error(
        "LLM_API_KEY is set, but not the service that it is for. Set LLM_BASE_URL or "
        "--provider; for the local model, --provider local.");
  }
  if (preset == nullptr) preset = preset_by_lesser_key(config);
  return preset != nullptr ? preset : find_preset(kLocalProvider);
}

/// Names a key that the user may have expected to choose the service.
std::string unused_key_caution(const Configuration& config, const Preset& chosen) {
  const ModelSettings& model = config.settings.model;
  if (!model.provider.empty() || !model.base_url.empty()) return "";
  for (const auto& [preset, site] : presets_with_key(config, true)) {
    if (preset->name != chosen.name &&
        (chosen.name == kLocalProvider || !url_of_token(config, *site).empty()))
      return fmt::format("This run uses the provider {}. To use {}, add --provider {}.",
                         chosen.name, site->key_variable, preset->name);
  }
  return "";
}

Preset unknown_service(const std::string& url) {
  return {.name = "", .sites = {{url, ""}}, .needs_key = false};
}

class ServiceChooser {
 public:
  explicit ServiceChooser(const Configuration& config) : config_(config) {}

  ServiceChoice choose(const std::stop_token& stop) {
    if (!settings_.api.empty()) endpoint_.api = settings_.api;
    endpoint_.base_url = settings_.base_url;
    choice_.caution = unused_key_caution(config_, preset_);
    if (preset_.name == kLocalProvider) {
      endpoint_.model = settings_.id;
      return choice_;
    }
    const Site site = choose_site();
    const bool is_redirected = choose_url(site);
    choose_key(site);
    const std::string model = named_model();
    if (is_redirected) adopt_service_at_url(model);
    if (preset_.name.empty()) {
      choice_.client = std::make_shared<HttpClient>(config_.environment);
      if (is_ollama_at(endpoint_.base_url, *choice_.client, stop)) adopt(*find_preset("ollama"));
    }
    if (const Site* own = preset_.site_at(endpoint_.base_url);
        own != nullptr && !own->model.empty())
      endpoint_.model = own->model;
    if (!model.empty()) endpoint_.model = model;
    choose_format();
    endpoint_.other_sites = preset_.other_sites(endpoint_);
    return choice_;
  }

 private:
  /// Null unless it is for this provider, and no variable has a key.
  const SavedKey* saved_key() const {
    const std::optional<SavedKey>& saved = config_.saved_key;
    const bool has_other = !variable_in(config_, "LLM_API_KEY").empty() ||
                           !variable_in(config_, keyed_site(config_, preset_).key_variable).empty();
    return saved && saved->provider == preset_.name && !has_other ? &*saved : nullptr;
  }

  Site choose_site() const {
    const Site& keyed = keyed_site(config_, preset_);
    const Site* named =
        preset_.site_at(settings_.base_url.empty() && saved_key() != nullptr ? saved_key()->base_url
                                                                             : settings_.base_url);
    if (named == nullptr || named->base_url == keyed.base_url) return keyed;
    Site site = *named;
    if (site.is_secondary && variable_in(config_, site.key_variable).empty())
      site.key_variable = keyed.key_variable;
    return site;
  }

  /// True if the variable of the vendor's SDK leads to another service.
  bool choose_url(const Site& site) {
    std::string& url = endpoint_.base_url;
    if (!url.empty()) return false;
    url = saved_key() != nullptr ? saved_key()->base_url
                                 : without_final_slashes(variable_in(config_, site.url_variable));
    if (url.empty() || (saved_key() != nullptr && url == site.base_url))
      url = site.url_for(endpoint_.api);
    if (!parse_url(url))
      throw config_error("{} needs a URL that starts with https://. Set {}.", preset_.name,
                         site.url_variable);
    return preset_.site_at(url) == nullptr && !site.base_url.empty() && saved_key() == nullptr;
  }

  void choose_key(const Site& site) {
    if (variable_in(config_, endpoint_.key_variable).empty() && !site.key_variable.empty()) {
      endpoint_.key_variable = site.key_variable;
      endpoint_.takes_only_bearer = site.takes_only_bearer;
    }
    endpoint_.key = variable_in(config_, endpoint_.key_variable);
    if (const SavedKey* saved = saved_key();
        saved != nullptr && parse_url(saved->base_url) == parse_url(endpoint_.base_url)) {
      endpoint_.key = saved->key;
      endpoint_.key_variable =
          saved_key_file(config_.folders).string() + " (`tenon login` changes it)";
    }
    if (endpoint_.key.empty() && preset_.needs_key &&
        preset_.site_at(endpoint_.base_url) != nullptr)
      throw config_error(
          "{} needs a key. Set {}, or run `tenon login`. With --provider, LLM_API_KEY works too.",
          preset_.name, site.key_variable);
  }

  /// Claude Code's variables may ask for a window of a million tokens, with a suffix.
  std::string named_model() {
    constexpr std::string_view kLargeWindow = "[1m]";
    std::string id = settings_.id;
    // A variable's model belongs to the service that the other variables name.
    for (const std::string& variable :
         settings_.base_url.empty() ? preset_.model_variables : std::vector<std::string>()) {
      // Aliases such as `opus` mean something only to Claude Code.
      const std::string value = variable_in(config_, variable);
      if (id.empty() && !names_model("opus* sonnet* haiku* fable* default best", value)) id = value;
    }
    if (!ascii_lower(id).ends_with(kLargeWindow)) return id;
    choice_.window = 1'000'000;
    return id.substr(0, id.size() - kLargeWindow.size());
  }

  /// Takes its defaults and workarounds. The URL and the key stay.
  void adopt(const Preset& other) {
    endpoint_.quirks = other.quirks;
    endpoint_.model = other.model;
    preset_ = other;
  }

  void adopt_service_at_url(const std::string& model) {
    const Preset* known = find_preset_at(endpoint_.base_url, *settings_.presets);
    if (settings_.api.empty() && endpoint_.api == "responses") {
      endpoint_.other_api =
          std::exchange(endpoint_.api, "chat");  // Most other hosts have only this.
    }
    if (known != nullptr) return adopt(*known);
    preset_.window = kDefaultWindow;
    if (!model.empty() && !names_model("gpt-* o[1-9]* *claude*", model)) {
      const bool needs_key = preset_.needs_key;
      adopt(unknown_service(endpoint_.base_url));
      preset_.needs_key = needs_key;
    }
  }

  /// The URL may say which format it takes, or be a whole request's, as a portal shows it.
  void choose_format() {
    std::string& url = endpoint_.base_url;
    const std::string query = url.substr(std::min(url.find('?'), url.size()));
    std::string path = without_final_slashes(url.substr(0, url.size() - query.size()));
    std::string format;
    for (const auto& [ending, api] : {std::pair("/chat/completions", "chat"),
                                      {"/responses", "responses"},
                                      {"/messages", "messages"}}) {
      if (!path.ends_with(ending)) continue;
      path.erase(path.rfind(ending));
      format = api;
    }
    const Site* site = preset_.site_at(path);
    const bool is_for_messages =
        server_url(path).ends_with("/anthropic") || (site != nullptr && path == site->messages_url);
    if (format.empty() && is_for_messages) format = "messages";
    if (format.empty() && contains(path, "/openai/deployments/")) format = "chat";
    if (std::ranges::count(path, '/') == 2) path += preset_.default_path;
    url = path + query;
    if (!settings_.api.empty()) {
      endpoint_.other_api.clear();
    } else if (!format.empty() && format != endpoint_.api) {
      endpoint_.other_api = std::exchange(endpoint_.api, format);
    }
  }

  const Configuration& config_;
  const ModelSettings& settings_ = config_.settings.model;
  ServiceChoice choice_ = [this] {
    Preset preset = chosen_preset(config_);
    return ServiceChoice{preset, preset.endpoint()};
  }();
  Preset& preset_ = choice_.preset;
  Endpoint& endpoint_ = choice_.endpoint;
};

}  // namespace

Preset chosen_preset(const Configuration& config) {
  const ModelSettings& model = config.settings.model;
  if (!model.provider.empty()) return *find_preset(model.provider, *model.presets);
  if (model.base_url.empty()) return *preset_by_key(config);
  if (is_tenon_serve(config)) return *find_preset(kLocalProvider);
  const Preset* known = find_preset_at(model.base_url, *model.presets);
  return known != nullptr ? *known : unknown_service(model.base_url);
}

ServiceChoice choose_service(const Configuration& config, const std::stop_token& stop) {
  return ServiceChooser(config).choose(stop);
}

}  // namespace tenon
