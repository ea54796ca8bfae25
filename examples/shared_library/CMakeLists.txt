cmake_minimum_required(VERSION 3.22)
project(agent LANGUAGES CXX)

find_package(tenon REQUIRED)
add_library(agent SHARED agent.cpp)
target_link_libraries(agent PRIVATE tenon::tenon)
