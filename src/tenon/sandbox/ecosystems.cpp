#include "tenon/sandbox/ecosystems.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "tenon/core/text.hpp"

namespace tenon {
namespace {

constexpr auto kEcosystems = std::to_array<Ecosystem>({
    {.programs = "pip pip3 pipx poetry pdm tox nox",
     .markers = "",
     .hosts = "pypi.org files.pythonhosted.org",
     .settings = ".config/pip/pip.conf .pip/pip.conf .config/pypoetry/config.toml",
     .variables = "PIP_INDEX_URL PIP_EXTRA_INDEX_URL",
     .downloads = ".cache/pip/http*=9"},
    {.programs = "uv uvx",
     .markers = "uv.lock",
     .hosts = "pypi.org files.pythonhosted.org",
     .settings = ".config/uv/uv.toml",
     .variables = "UV_INDEX UV_INDEX_URL UV_DEFAULT_INDEX UV_EXTRA_INDEX_URL",
     .downloads = ".cache/uv/archive-v*=-1 .cache/uv/wheels-v*=9 .cache/uv/simple-v*=9"},
    {.programs = "conda mamba micromamba",
     .markers = "",
     .hosts = "conda.anaconda.org repo.anaconda.com",
     .settings = ".condarc .mambarc .config/conda/.condarc",
     .variables = "CONDA_CHANNELS CONDA_CHANNEL_ALIAS",
     .downloads = ".conda/pkgs=1"},
    {.programs = "npm npx yarn pnpm bun corepack",
     .markers = "",
     .hosts = "registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com",
     .settings = ".npmrc .yarnrc .yarnrc.yml .bunfig.toml .config/pnpm/rc",
     .variables = "npm_config_registry NPM_CONFIG_REGISTRY YARN_REGISTRY YARN_NPM_REGISTRY_SERVER "
                  "COREPACK_NPM_REGISTRY",
     .downloads =
         ".npm/_cacache/content-v*=9 .npm/_cacache/index-v*=9 .cache/yarn/v*=1 .yarn/berry/cache=1 "
         ".cache/node/corepack=3 .cache/node-gyp=1 .bun/install/cache=2"},
    {.programs = "cargo",
     .markers = "Cargo.toml",
     .hosts = "index.crates.io static.crates.io crates.io",
     .settings = ".cargo/config.toml .cargo/config",
     .variables = "",
     .downloads = ".cargo/registry/cache=2 .cargo/registry/src=2 .cargo/registry/index=9 "
                  ".cargo/git/db=9 .cargo/git/checkouts=2"},
    {.programs = "go",
     .markers = "go.mod",
     .hosts = "proxy.golang.org sum.golang.org",
     .settings = ".config/go/env",
     .variables = "GOPROXY",
     .downloads = "go/pkg/mod/cache/download=16"},
    {.programs = "mvn mvnw",
     .markers = "pom.xml",
     .hosts = "repo.maven.apache.org repo1.maven.org",
     .settings = ".m2/settings.xml .m2/toolchains.xml",
     .variables = "MVNW_REPOURL",
     .downloads = ".m2/repository=16 .m2/wrapper/dists=3"},
    {.programs = "gradle gradlew",
     .markers = "gradlew",
     .hosts = "services.gradle.org plugins.gradle.org plugins-artifacts.gradle.org "
              "repo.maven.apache.org",
     .settings = ".gradle/gradle.properties .gradle/init.gradle .gradle/init.gradle.kts",
     .variables = "",
     .downloads = ".gradle/caches/modules-2=0 .gradle/wrapper/dists=3 .gradle/jdks=1"},
    {.programs = "ccache",
     .markers = "",
     .hosts = "",
     .settings = ".config/ccache/ccache.conf .ccache/ccache.conf",
     .variables = "",
     .downloads = ""},
    {.programs = "playwright pytest python python3 node npm npx pnpm yarn",
     .markers = "",
     .hosts = "cdn.playwright.dev playwright.download.prss.microsoft.com",
     .settings = "",
     .variables = "PLAYWRIGHT_DOWNLOAD_HOST",
     .downloads = ".cache/ms-playwright=1"},
    {.programs = "hf huggingface-cli pytest python python3 uv",
     .markers = "pyproject.toml requirements.txt",
     .hosts = "huggingface.co *.huggingface.co *.hf.co",
     .settings = "",
     .variables = "HF_ENDPOINT",
     .downloads = ".cache/huggingface/hub=9"},
});

constexpr auto kRelocations = std::to_array<Relocation>({
    {"PIP_CONFIG_FILE", ".config/pip/pip.conf"},
    {"PIP_CACHE_DIR", ".cache/pip"},
    {"UV_CONFIG_FILE", ".config/uv/uv.toml"},
    {"UV_CACHE_DIR", ".cache/uv"},
    {"CONDARC", ".condarc"},
    {"CONDA_PKGS_DIRS", ".conda/pkgs"},
    {"NPM_CONFIG_USERCONFIG", ".npmrc"},
    {"npm_config_userconfig", ".npmrc"},
    {"NPM_CONFIG_CACHE", ".npm"},
    {"npm_config_cache", ".npm"},
    {"YARN_CACHE_FOLDER", ".cache/yarn"},
    {"COREPACK_HOME", ".cache/node/corepack"},
    {"CARGO_HOME", ".cargo"},
    {"GOENV", ".config/go/env"},
    {"GOCACHE", ".cache/go-build"},
    {"GOMODCACHE", "go/pkg/mod"},
    {"GOPATH", "go"},
    {"GRADLE_USER_HOME", ".gradle"},
    {"CCACHE_DIR", ".ccache"},
    {"PLAYWRIGHT_BROWSERS_PATH", ".cache/ms-playwright"},
    {"HF_HUB_CACHE", ".cache/huggingface/hub"},
    {"HF_HOME", ".cache/huggingface"},
    {"XDG_CACHE_HOME", ".cache"},
    {"XDG_CONFIG_HOME", ".config"},
    {"XDG_DATA_HOME", ".local/share"},
    {"XDG_STATE_HOME", ".local/state"},
});

}  // namespace

std::span<const Ecosystem> ecosystems() { return kEcosystems; }
std::span<const Relocation> relocations() { return kRelocations; }

std::span<const std::string_view> certificate_variables() {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT",
       "NODE_EXTRA_CA_CERTS", "CARGO_HTTP_CAINFO", "GIT_SSL_CAINFO"});
  return kNames;
}

std::vector<std::string_view> words_of(std::string_view list) {
  return list.empty() ? std::vector<std::string_view>() : split(list, ' ');
}

bool is_used_by(const Ecosystem& ecosystem, std::string_view command) {
  return std::ranges::any_of(words_of(ecosystem.programs), [&](std::string_view program) {
    return has_word(command, program, [](char c) { return c == '-'; });
  });
}

std::vector<std::string> urls_in(std::string_view text) {
  std::vector<std::string> urls;
  for (auto at = text.find("http"); at != std::string_view::npos; at = text.find("http", at + 1)) {
    const std::string_view rest = text.substr(at, 2000);
    if (rest.starts_with("http://") || rest.starts_with("https://"))
      urls.emplace_back(rest.substr(0, rest.find_first_of(" \t\r\n\"'`<>,|);")));
  }
  return urls;
}

}  // namespace tenon
