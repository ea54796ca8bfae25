find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit_tests ${sources})
tenon_configure(unit_tests)
# The least that can share an optimised build's precompiled header.
target_compile_options(unit_tests PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(unit_tests PRIVATE
  tenon_app tenon_rendering GTest::gtest_main PkgConfig::xxhash rapidcheck)
