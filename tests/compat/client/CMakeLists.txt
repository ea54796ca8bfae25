cmake_minimum_required(VERSION 3.22)
project(client LANGUAGES CXX)

find_package(tenon 0.1 REQUIRED)
add_executable(client client.cpp)
target_link_libraries(client PRIVATE tenon::tenon)
# A member that is added to a public struct without a default value fails here.
target_compile_options(client PRIVATE -Werror=missing-field-initializers)
