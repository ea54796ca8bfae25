# One program for every target, since each link takes seconds. Its main chooses among them.
execute_process(
  COMMAND ${CMAKE_CXX_COMPILER}
    -print-file-name=libclang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR}.a
  OUTPUT_VARIABLE libfuzzer OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(fuzz ${sources})
tenon_configure(fuzz)
target_link_libraries(fuzz PRIVATE tenon_acp tenon_rendering ${libfuzzer})
