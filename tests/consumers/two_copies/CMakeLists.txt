# Two shared libraries, each with the header-only engine for its own architecture, and a program
# that loads both. The project brings its own CCCL.
cmake_minimum_required(VERSION 3.25)
set(CMAKE_CUDA_ARCHITECTURES 75-virtual)
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
project(two_copies LANGUAGES CXX CUDA)

find_package(CUDAToolkit REQUIRED)
find_package(CCCL REQUIRED)
set(CMAKE_DISABLE_FIND_PACKAGE_CCCL ON)
add_subdirectory(../zipstride zipstride)

foreach(architecture 75 90)
  add_library(sm${architecture} MODULE entry.cpp sort.cu)
  target_link_libraries(sm${architecture} PRIVATE zipstride::zipstride CUDA::cudart)
  set_target_properties(sm${architecture} PROPERTIES
    PREFIX "" CUDA_ARCHITECTURES ${architecture}-virtual)
endforeach()

add_executable(load load.cpp)
target_link_libraries(load PRIVATE ${CMAKE_DL_LIBS})
