# Compiles through ccache if it is installed and no other launcher was chosen.
find_program(TENON_CCACHE ccache)
if(NOT TENON_CCACHE OR CMAKE_CXX_COMPILER_LAUNCHER)
  return()
endif()

# ccache handles a precompiled header only with this setting.
set(ccache_settings CCACHE_SLOPPINESS=pch_defines,time_macros)

# An object that compiled with -Werror is also right for a build without it, but not the reverse.
# So both kinds of build read the same entries, and only the first kind writes them. This makes it
# cheap to switch between ./check and ./tenon, which share a build folder.
list(APPEND ccache_settings CCACHE_IGNOREOPTIONS=-Werror)
if(NOT TENON_WERROR)
  list(APPEND ccache_settings CCACHE_READONLY=1)
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # With relative paths, separate clones share entries. Clang's precompiled headers hold absolute
  # paths, so they can't be shared.
  list(APPEND ccache_settings CCACHE_BASEDIR=${PROJECT_SOURCE_DIR})
  add_compile_options(-fpch-preprocess -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
else()
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
endif()

set(CMAKE_CXX_COMPILER_LAUNCHER env ${ccache_settings} ${TENON_CCACHE})
