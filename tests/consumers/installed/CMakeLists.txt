# A project that enables only CXX, and finds the installed package.
cmake_minimum_required(VERSION 3.25)
project(installed LANGUAGES CXX)
find_package(zipstride REQUIRED)
find_package(zipstride REQUIRED) # As happens when two dependencies ask for it.

add_executable(precompiled ../host.cpp)
target_link_libraries(precompiled PRIVATE zipstride::compiled zipstride::io)

if(WITH_HEADER_ONLY)
  add_executable(header_only ../host.cpp)
  target_link_libraries(header_only PRIVATE zipstride::zipstride)
endif()
if(WITH_CUDA)
  add_executable(cuda_without_nvcc cuda_without_nvcc.cpp)
  target_link_libraries(cuda_without_nvcc PRIVATE zipstride::compiled)
endif()
