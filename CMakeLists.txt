cmake_minimum_required(VERSION 3.22)
project(tenon VERSION 0.2.0 LANGUAGES CXX)

option(TENON_TESTS "Define the unit tests, which need GoogleTest and RapidCheck" OFF)
option(TENON_FUZZ "Define the fuzzers, which need Clang and libFuzzer" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_package(CLI11 REQUIRED)
find_path(DTL_INCLUDE_DIR dtl/dtl.hpp REQUIRED)
find_path(STB_INCLUDE_DIR stb/stb_image.h REQUIRED)
include(cmake/Libraries.cmake)
pkg_check_modules(edit REQUIRED IMPORTED_TARGET libedit)
include(cmake/Folder.cmake)

# A folder includes only those that it USES; tests/e2e/test_architecture.py holds it to that.
tenon_folder(core LINKS PkgConfig::utf8proc)
tenon_folder(os USES core LINKS CURL::libcurl OpenSSL::Crypto ${CMAKE_DL_LIBS})
tenon_folder(sandbox USES core os LINKS PkgConfig::seccomp)
tenon_folder(policy USES core os)
tenon_folder(providers USES core os LINKS PkgConfig::xxhash)
tenon_folder(tools USES core os sandbox
  LINKS PkgConfig::md4c tomlplusplus::tomlplusplus tenon::gumbo tenon::webp tenon::yaml)
tenon_folder(mcp USES core os sandbox)
tenon_folder(store USES core os LINKS SQLite::SQLite3 PkgConfig::xxhash PkgConfig::zstd)
tenon_folder(settings USES core os providers sandbox mcp LINKS tomlplusplus::tomlplusplus)
tenon_folder(app USES core os sandbox policy providers tools mcp store settings)
tenon_folder(acp USES app settings core os)
tenon_folder(cli PROGRAM USES acp app settings core os mcp LINKS CLI11::CLI11 PkgConfig::edit)

# The part of cli that turns text into lines. Tests can't link a program.
tenon_split(cli rendering LINKS PkgConfig::md4c PkgConfig::utf8proc
  FILES printable.cpp terminal/markdown_line.cpp terminal/markdown_stream.cpp
        terminal/styled_text.cpp terminal/code_lines.cpp terminal/completion.cpp
        terminal/draft_layout.cpp terminal/result_excerpt.cpp)

target_include_directories(tenon_core SYSTEM PRIVATE ${DTL_INCLUDE_DIR})
target_include_directories(tenon_tools SYSTEM PRIVATE ${STB_INCLUDE_DIR})
# It holds the code of the image library, whose macros must not reach other files.
set_source_files_properties(src/tenon/tools/media/image_scaling.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)
tenon_embed(tenon_sandbox src/tenon/sandbox/python_client.py)
tenon_embed(tenon_tools src/tenon/tools/user/describe_tools.py src/tenon/tools/user/call_tool.py)
set_target_properties(tenon_cli PROPERTIES OUTPUT_NAME tenon)

include(cmake/Install.cmake)
include(cmake/Package.cmake)
add_subdirectory(bench/overhead)

if(TENON_TESTS)
  add_subdirectory(tests/unit)
endif()
if(TENON_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
