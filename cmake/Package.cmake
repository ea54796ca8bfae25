# `cpack` in the build folder makes a .deb of the program.
set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};tenon;program;/")
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The tenon project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "agent for the terminal, confined to its workspace")
set(CPACK_PACKAGE_DESCRIPTION
  "A language model proposes tool calls; tenon checks them, runs them on your files and can undo them.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "bubblewrap, ca-certificates, ripgrep")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "bat, poppler-data, poppler-utils, python3 (>= 3.9)")
# Only where AppArmor knows the rule for namespaces does postinst put this profile in use.
install(FILES packaging/debian/apparmor-profile DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/tenon
  COMPONENT debian EXCLUDE_FROM_ALL)
list(APPEND CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};tenon;debian;/")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
  ${PROJECT_SOURCE_DIR}/packaging/debian/postinst ${PROJECT_SOURCE_DIR}/packaging/debian/prerm)
include(CPack)
