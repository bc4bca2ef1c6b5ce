# A project that enables only CXX, and finds the installed package.
cmake_minimum_required(VERSION 3.25)
project(installed LANGUAGES CXX)

set(CMAKE_DISABLE_FIND_PACKAGE_CCCL ON)
find_package(zipstride QUIET)
set(found_without_cccl ${zipstride_FOUND})
unset(CMAKE_DISABLE_FIND_PACKAGE_CCCL)
find_package(zipstride QUIET COMPONENTS unknown)
if(found_without_cccl OR zipstride_FOUND)
  message(FATAL_ERROR "zipstride was found without CCCL, or with a component that it lacks")
endif()

find_package(zipstride REQUIRED COMPONENTS compiled io)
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
