# A project of its own, which finds an installed zipstride.
cmake_minimum_required(VERSION 3.25)
project(row_blocks LANGUAGES CXX)

find_package(zipstride REQUIRED)
add_executable(row_blocks row_blocks.cpp)
target_link_libraries(row_blocks PRIVATE zipstride::mpi)
