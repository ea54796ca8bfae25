# What `cmake --install` gives: the component `program`, and the component `library`.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS tenon_cli RUNTIME COMPONENT program)
install(PROGRAMS scripts/install-llama-cpp scripts/install-ollama DESTINATION libexec/tenon
  COMPONENT program)
# The manual, and all that it links to.
install(FILES README.md README.zh-CN.md CONTRIBUTING.md LICENSE TYPE DOC COMPONENT program)
install(DIRECTORY docs examples TYPE DOC COMPONENT program REGEX "/(__pycache__|build)$" EXCLUDE)
install(FILES LICENSE TYPE DOC RENAME copyright COMPONENT program)

# The program writes these itself, so they can't disagree with it.
function(tenon_generated file folder)
  add_custom_command(TARGET tenon_cli POST_BUILD COMMAND tenon_cli ${ARGN} > ${file}.generated)
  install(FILES ${PROJECT_BINARY_DIR}/${file}.generated RENAME ${file}
    DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/${folder} COMPONENT program)
endfunction()
tenon_generated(tenon.1 man/man1 manual)
tenon_generated(tenon bash-completion/completions completions bash)
tenon_generated(_tenon zsh/vendor-completions completions zsh)
tenon_generated(tenon.fish fish/vendor_completions.d completions fish)

# tenon::tenon is the one target that a program links.
add_library(tenon INTERFACE)
add_library(tenon::tenon ALIAS tenon)
target_compile_features(tenon INTERFACE cxx_std_20)
target_include_directories(tenon INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(tenon INTERFACE tenon_app nlohmann_json::nlohmann_json Threads::Threads)

set(parts options core os sandbox policy providers tools mcp store settings app)
list(TRANSFORM parts PREPEND tenon_)
install(TARGETS tenon ${parts} EXPORT tenonTargets
  ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/tenon COMPONENT library)

# A header that is installed must stay compatible in every later release.
foreach(header tenon app/assistant app/conversation core/mode core/argument core/error core/event core/hook core/json core/make_tool
    core/message core/messages core/provider core/question core/scripted_provider core/task
    core/tool)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES src/tenon/${header}.hpp
    DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tenon/${folder} COMPONENT library)
endforeach()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tenon)
write_basic_package_version_file(tenonConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT tenonTargets NAMESPACE tenon:: DESTINATION ${package_folder} COMPONENT library)
install(FILES cmake/Libraries.cmake cmake/tenonConfig.cmake
  ${PROJECT_BINARY_DIR}/tenonConfigVersion.cmake DESTINATION ${package_folder} COMPONENT library)
