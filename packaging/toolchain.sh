# shellcheck shell=bash
# Makes what the portable program is built with, in $work. It changes nothing on the system.
#
# conda-forge gives a compiler that targets glibc 2.28, OpenSSL, and the two bundled programs.
# The other libraries are Debian's, with its security fixes, and are linked statically. Those of
# Debian 12 are used as they are: they need nothing that glibc 2.28 lacks, and the linker checks
# that. A library of which Debian has no usable static form is built from Debian 13's source.

conda_packages=(gxx_linux-64=14 sysroot_linux-64=2.28 cmake ninja patchelf pkg-config python
  libopenssl-static=3 bubblewrap ca-certificates ripgrep)
debian_libraries=(libbsd-dev libcli11-dev libedit-dev libgumbo-dev libmd-dev
  libncurses-dev libnghttp2-dev libseccomp-dev libsqlite3-dev libstb-dev libutf8proc-dev
  libwebp-dev libxxhash-dev libyaml-dev libzstd-dev linux-libc-dev nlohmann-json3-dev zlib1g-dev)
debian_sources=(curl dtl fmtlib md4c tomlplusplus)

conda=$work/conda
libraries=$work/libraries

install_conda_packages() {
  local program
  program=$(command -v micromamba || command -v mamba || command -v conda) ||
    fail "micromamba, mamba or conda is needed, for conda-forge's compiler. See https://conda-forge.org/download"
  "$program" create --yes --quiet --prefix "$conda" --override-channels -c conda-forge \
    "${conda_packages[@]}"
}

# apt with its own lists, which it checks against Debian's keys.
private_apt() {
  apt-get -qq -c "$work/apt/options" -o Dir::Etc::SourceList=- -o "Dir::Etc::SourceParts=$work/apt" \
    -o Dir::Etc::Preferences=- -o "Dir::Etc::PreferencesParts=$work/apt/lists/partial" \
    -o "Dir::State::Lists=$work/apt/lists" -o "Dir::Cache=$work/apt" -o Dir::State::status=/dev/null \
    -o Dir::Ignore-Files-Silently::=. -o APT::Default-Release= -o Acquire::Languages=none \
    -o APT::Sandbox::User="$(id -un)" "$@"
}

download_debian_packages() {
  local mirror=${DEBIAN_MIRROR:-http://deb.debian.org/debian}
  mkdir -p "$work/apt/lists/partial" "$work/download"
  printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >"$work/apt/options"
  printf '%s [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] %s %s main\n' \
    deb "$mirror" bookworm deb "$mirror-security" bookworm-security \
    deb-src "$mirror" trixie deb-src "$mirror-security" trixie-security >"$work/apt/debian.list"
  private_apt --error-on=any update
  # libtinfo6 has the licence of libncurses-dev.
  (cd "$work/download" && private_apt download "${debian_libraries[@]}" libtinfo6 &&
    private_apt source --download-only "${debian_sources[@]}")
}

unpack_debian_libraries() {
  local package
  for package in "$work"/download/*.deb; do dpkg-deb --extract "$package" "$work/debian"; done
  mkdir -p "$libraries"/{lib/pkgconfig,share}
  cp -r "$work/debian/usr/include" "$libraries"
  cp -r "$libraries"/include/x86_64-linux-gnu/* "$libraries/include" # The kernel's, for Landlock.
  cp -r "$work/debian/usr/share/cmake" "$libraries/share"
  cp -r "$conda/include/openssl" "$libraries/include"
  cp "$work"/debian/usr/lib/*/*.a "$conda"/lib/lib{ssl,crypto}.a "$libraries/lib"
  for package in "$work"/debian/usr/lib/*/pkgconfig/*.pc; do
    sed -e 's|/x86_64-linux-gnu||' -e "s|\([=IL]\)/usr|\1$libraries|" "$package" \
      >"$libraries/lib/pkgconfig/${package##*/}"
  done
}

# Configures with the portable compiler, and lets CMake find no library but ours.
configure() {
  PKG_CONFIG_PATH='' PKG_CONFIG_LIBDIR=$libraries/lib/pkgconfig \
    CC=x86_64-conda-linux-gnu-gcc CXX=x86_64-conda-linux-gnu-g++ CFLAGS='' CXXFLAGS='' LDFLAGS='' \
    cmake -G Ninja -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_{C,CXX}_FLAGS_RELEASE="-O2 -fstack-protector-strong -D_FORTIFY_SOURCE=2 -isystem $libraries/include" \
    -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_PREFIX_PATH="$libraries" \
    -DCMAKE_FIND_ROOT_PATH="$libraries" -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY,PACKAGE}=ONLY \
    -DCMAKE_POLICY_VERSION_MINIMUM=3.5 "$@" >"$work/configure.log" 2>&1 ||
    fail "CMake could not set a build up: $(cat "$work/configure.log")"
}

# apt has checked the files.
unpack_source() {
  mkdir -p "$work/sources"
  dpkg-source --no-check --no-copy --extract "$work/download/$1"_*.dsc "$work/sources/$1" >/dev/null
}

# build_library SOURCE CMAKE_OPTION...
build_library() {
  local source=$work/sources/$1
  unpack_source "$1"
  configure -S "$source" -B "$source/portable" -DCMAKE_INSTALL_PREFIX="$libraries" \
    -DCMAKE_INSTALL_LIBDIR=lib -DBUILD_SHARED_LIBS=OFF "${@:2}"
  cmake --build "$source/portable" --target install >"$source/portable/log" ||
    fail "$1 did not build. See $source/portable/log"
}

build_libraries() {
  unpack_source dtl
  cp -r "$work/sources/dtl/dtl" "$libraries/include"
  build_library fmtlib -DFMT_{DOC,TEST}=OFF
  build_library md4c -DBUILD_MD2HTML_EXECUTABLE=OFF
  build_library tomlplusplus
  # OpenSSL would look for its settings in this build's folder, on the user's machine.
  build_library curl -DHTTP_ONLY=ON -DCURL_DISABLE_OPENSSL_AUTO_LOAD_CONFIG=ON \
    -DCURL_USE_OPENSSL=ON -DUSE_NGHTTP2=ON -DCURL_{ZLIB,ZSTD}=ON -DCURL_BROTLI=OFF \
    -DCURL_USE_LIB{PSL,SSH2}=OFF -DUSE_LIBIDN2=OFF -DCURL_CA_BUNDLE=none -DCURL_CA_PATH=/etc/ssl/certs \
    -DBUILD_{CURL_EXE,EXAMPLES,TESTING,LIBCURL_DOCS,MISC_DOCS}=OFF -DENABLE_CURL_MANUAL=OFF
}

# It is made again when this file changes, and after a week, to get security fixes.
make_toolchain() {
  local recipe=${BASH_SOURCE[0]} stamp=$work/toolchain.sh
  export PATH=$conda/bin:$PATH
  cmp -s "$recipe" "$stamp" && [[ $(find "$stamp" -mtime -7) ]] && return
  say "making the toolchain in $work"
  rm -rf "$work" && mkdir -p "$work"
  install_conda_packages
  download_debian_packages
  unpack_debian_libraries
  build_libraries
  cp "$recipe" "$stamp"
}
