# shellcheck shell=bash
# What ./tenon and ./check share. The caller sets $root to the repository.

PROGRAM_PACKAGES=(
  bat bubblewrap ca-certificates cmake curl g++ ninja-build pkg-config poppler-data poppler-utils
  ripgrep zstd libcli11-dev libcurl4-openssl-dev libdtl-dev libedit-dev libfmt-dev libgumbo-dev
  libmd4c-dev libseccomp-dev libsqlite3-dev libssl-dev libstb-dev libtomlplusplus-dev
  libutf8proc-dev libwebp-dev libxxhash-dev libyaml-dev libzstd-dev nlohmann-json3-dev
)
TEST_PACKAGES=(
  cargo ccache clang clang-format clang-tidy debian-archive-keyring dpkg-dev file fish git iproute2 jq
  libclang-rt-dev libgtest-dev librapidcheck-dev make man-db mmdebstrap nodejs openssl
  python3-pip python3-pytest python3-venv strace time zsh
)
# Other builds of Node.js include npx, and conflict with Debian's package of it.
command -v npx >/dev/null || TEST_PACKAGES+=(npm)

SUPPORTED_SYSTEMS="tenon builds on Debian 12 or later, Ubuntu 24.04 or later, and systems based on them.
On any other Linux, use the portable archive, which needs no build: see docs/command-line.md."

wanted_packages=()

say() { printf 'tenon: %s\n' "$*" >&2; }

list_packages_and_fail() {
  say "$1 Install these, or your system's equivalents of these Debian packages, and try again:"
  printf '  %s\n' "${@:2}" >&2
  echo "$SUPPORTED_SYSTEMS" >&2
  exit 2
}

# Stops before anything is installed. Systems that are based on another name its release.
refuse_old_system() {
  local base name
  [[ -r /etc/os-release ]] || return 0
  read -r base name < <(source /etc/os-release &&
    echo "${UBUNTU_CODENAME:-${DEBIAN_CODENAME:-${VERSION_CODENAME:-none}}} ${PRETTY_NAME:-this system}")
  case $base in
    stretch | buster | bullseye | xenial | bionic | focal | jammy | kinetic | lunar | mantic)
      say "the libraries of $name are too old. $SUPPORTED_SYSTEMS" && exit 2 ;;
  esac
}

# libcurl's packages of headers exclude each other, and any of them will do.
missing_packages() {
  local installed package
  installed=$(dpkg-query -W -f='${db:Status-Status} ${Package}\n' "$@" libcurl4-{gnutls,nss}-dev 2>/dev/null || true)
  installed=${installed//libcurl4-gnutls-dev/libcurl4-openssl-dev}
  installed=${installed//libcurl4-nss-dev/libcurl4-openssl-dev}
  for package in "$@"; do
    [[ $'\n'$installed$'\n' == *$'\n'"installed $package"$'\n'* ]] || echo "$package"
  done
}

# Elsewhere than on Debian and its kin, the list is shown when a program or a library is missing.
install_packages() {
  wanted_packages+=("$@")
  refuse_old_system
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    local program
    for program in cmake ninja c++ rg; do
      command -v "$program" >/dev/null || list_packages_and_fail "$program is missing." "$@"
    done
    return
  fi
  local missing as_root=()
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]} > 0)) || return 0
  if [[ $(id -u) != 0 ]]; then
    command -v sudo >/dev/null || list_packages_and_fail "There is no sudo." "${missing[@]}"
    as_root=(sudo)
  fi
  say "installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq || say "the package lists could not all be updated"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-remove --no-install-recommends "${missing[@]}" ||
    list_packages_and_fail "apt-get failed, or it would have had to remove one of your packages." "${missing[@]}"
}

program_is_stale() {
  local program=$root/build/bin/tenon
  [[ ! -x $program ]] ||
    [[ -n $(find "$root"/{src,cmake,CMakeLists.txt,CMakePresets.json} -newer "$program" -print -quit) ]]
}

# Configures and builds a preset. The lock keeps two runs out of one build folder.
build() (
  cd "$root"
  mkdir -p build
  exec 9>build/.lock
  flock 9
  cmake --preset "$1" >build/configure.log 2>&1 || {
    cat build/configure.log >&2
    list_packages_and_fail "CMake could not set the build up." "${wanted_packages[@]}"
  }
  cmake --build --preset "$1" --parallel "$(nproc)"
  [[ $1 == ?san ]] || touch build/bin/tenon
)
