add_executable(floor EXCLUDE_FROM_ALL floor.cpp)
target_link_libraries(floor PRIVATE tenon_options CURL::libcurl)
