# clang-tidy spends most of its time in the libraries' headers, once for each unit. So the compile
# commands hold all of src as one unit, in place of the folders.

get_directory_property(folders BUILDSYSTEM_TARGETS)
list(REMOVE_ITEM folders tenon_options)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(whole_program OBJECT ${sources})
tenon_configure(whole_program)

foreach(folder IN LISTS folders)
  set_target_properties(${folder} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES)
    set_property(TARGET whole_program APPEND PROPERTY ${property}
      $<TARGET_PROPERTY:${folder},${property}>)
  endforeach()
endforeach()
