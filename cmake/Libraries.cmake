# What the library links. The installed package finds them with this same file.
find_package(CURL REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(md4c REQUIRED IMPORTED_TARGET md4c)
pkg_check_modules(seccomp REQUIRED IMPORTED_TARGET libseccomp)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

# Few runs use these. Their static forms are preferred, because each shared library slows every start.
# A shared library can't contain those forms, so it gets the others.
set(TENON_IS_SHARED "$<NOT:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>>")
foreach(name gumbo webp yaml)
  pkg_search_module(${name} REQUIRED ${name} lib${name} ${name}-0.1)
  find_library(TENON_${name}_LIBRARY NAMES lib${name}.a ${name} HINTS ${${name}_LIBDIR} REQUIRED)
  find_library(TENON_${name}_SHARED NAMES ${name} HINTS ${${name}_LIBDIR} REQUIRED)
  if(NOT TARGET tenon::${name})
    add_library(tenon::${name} INTERFACE IMPORTED)
    set_target_properties(tenon::${name} PROPERTIES
      INTERFACE_LINK_LIBRARIES "$<IF:${TENON_IS_SHARED},${TENON_${name}_SHARED},${TENON_${name}_LIBRARY}>"
      INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDEDIR})
  endif()
endforeach()
