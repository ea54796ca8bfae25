cmake_minimum_required(VERSION 3.22)
project(tenon VERSION 0.1.0 LANGUAGES CXX)

option(TENON_TESTS "Define the unit tests, which need GoogleTest and RapidCheck" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_package(CLI11 REQUIRED)
find_package(CURL REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)
find_path(DTL_INCLUDE_DIR dtl/dtl.hpp REQUIRED)
pkg_check_modules(md4c REQUIRED IMPORTED_TARGET md4c)
pkg_check_modules(seccomp REQUIRED IMPORTED_TARGET libseccomp)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

include(cmake/Folder.cmake)

# A folder includes only those that it USES; tests/e2e/test_architecture.py holds it to that.
tenon_folder(core LINKS PkgConfig::utf8proc)
tenon_folder(os USES core LINKS CURL::libcurl OpenSSL::Crypto)
tenon_folder(sandbox USES core os LINKS PkgConfig::seccomp)
tenon_folder(policy USES core)
tenon_folder(providers USES core os)
tenon_folder(tools USES core os sandbox LINKS PkgConfig::md4c)
tenon_folder(store USES core os LINKS SQLite::SQLite3 PkgConfig::xxhash PkgConfig::zstd)
tenon_folder(app USES core os sandbox policy providers tools store
  LINKS tomlplusplus::tomlplusplus)
tenon_folder(cli PROGRAM USES app core os LINKS CLI11::CLI11)

target_include_directories(tenon_core SYSTEM PRIVATE ${DTL_INCLUDE_DIR})
set_target_properties(tenon_cli PROPERTIES OUTPUT_NAME tenon)

if(TENON_TESTS)
  add_subdirectory(tests/unit)
endif()
