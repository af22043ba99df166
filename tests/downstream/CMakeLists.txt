cmake_minimum_required(VERSION 3.25)
project(downstream LANGUAGES CXX)

find_package(labelmesh REQUIRED)
add_executable(path path.cpp)
target_link_libraries(path PRIVATE labelmesh::math)
