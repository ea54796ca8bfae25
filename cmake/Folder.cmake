# How every target is built. Most compile time goes to the JSON library, so its header is
# precompiled once and a folder's files are compiled in batches, which instantiate it once each.
# Names in anonymous namespaces must therefore differ within a folder. Compiling each file alone
# takes over three times as long.

set(TENON_BATCH_SIZE 10 CACHE STRING "Files compiled together; 0 for a whole folder")

# Off for users: a newer compiler has new warnings, and those must not stop their build.
option(TENON_WERROR "Treat compiler warnings as errors" OFF)

include(${CMAKE_CURRENT_LIST_DIR}/Ccache.cmake)

add_library(tenon_options INTERFACE)
target_compile_options(tenon_options INTERFACE
  -Wall -Wextra -Wpedantic -Wconversion -Wshadow $<BUILD_INTERFACE:$<$<BOOL:${TENON_WERROR}>:-Werror>>
  # GCC 12 sees overlaps and uninitialised reads in std::string that are not there.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>)
# So that the library can be linked into a shared one. The second flag keeps inlining as it is.
target_compile_options(tenon_options INTERFACE "$<BUILD_INTERFACE:-fPIC;-fno-semantic-interposition>")
target_compile_definitions(tenon_options INTERFACE TENON_VERSION="${PROJECT_VERSION}")
target_include_directories(tenon_options INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
target_link_libraries(tenon_options INTERFACE
  fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)

# A target of its own, so that no folder waits for another to be compiled.
file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
add_library(tenon_precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
target_link_libraries(tenon_precompiled PRIVATE tenon_options)
target_precompile_headers(tenon_precompiled PRIVATE
  <nlohmann/json.hpp> <fmt/format.h> <algorithm> <chrono> <filesystem> <functional> <map>
  <stop_token> <variant>)

function(tenon_configure target)
  target_link_libraries(${target} PRIVATE tenon_options)
  target_precompile_headers(${target} REUSE_FROM tenon_precompiled)
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE ${TENON_BATCH_SIZE})
endfunction()

# The target tenon_NAME, from every source file under src/tenon/NAME.
function(tenon_folder name)
  cmake_parse_arguments(arg "PROGRAM" "" "USES;LINKS" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/tenon/${name}/*.cpp)
  if(arg_PROGRAM)
    add_executable(tenon_${name} ${sources})
  else()
    add_library(tenon_${name} STATIC ${sources})
  endif()
  tenon_configure(tenon_${name})
  list(TRANSFORM arg_USES PREPEND tenon_)
  target_link_libraries(tenon_${name} PUBLIC ${arg_USES} PRIVATE ${arg_LINKS})
endfunction()

# Moves some files of a folder to the library tenon_NAME, which uses only core.
function(tenon_split folder name)
  cmake_parse_arguments(arg "" "" "FILES;LINKS" ${ARGN})
  list(TRANSFORM arg_FILES PREPEND ${PROJECT_SOURCE_DIR}/src/tenon/${folder}/)
  get_target_property(sources tenon_${folder} SOURCES)
  list(REMOVE_ITEM sources ${arg_FILES})
  set_property(TARGET tenon_${folder} PROPERTY SOURCES ${sources})
  add_library(tenon_${name} STATIC ${arg_FILES})
  tenon_configure(tenon_${name})
  target_link_libraries(tenon_${name} PUBLIC tenon_core PRIVATE ${arg_LINKS})
  target_link_libraries(tenon_${folder} PRIVATE tenon_${name})
endfunction()

# Lets the target's sources include each file as a string literal, from NAME.inc.
function(tenon_embed target)
  foreach(file IN LISTS ARGN)
    cmake_path(GET file FILENAME name)
    file(READ ${file} content)
    file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "R\"embedded(@content@)embedded\"" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/embedded)
endfunction()
