find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit_tests ${sources})
tenon_configure(unit_tests)
target_compile_options(unit_tests PRIVATE -O1) # The least that can share the precompiled header.
target_link_libraries(unit_tests PRIVATE
  tenon_app tenon_rendering GTest::gtest_main PkgConfig::xxhash rapidcheck)
