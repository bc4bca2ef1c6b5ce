# A project that enables only CXX, and embeds zipstride from a folder or from the git repository URL.
cmake_minimum_required(VERSION 3.25)
project(subproject LANGUAGES CXX)
enable_testing()
include_directories(BEFORE ${CMAKE_CURRENT_SOURCE_DIR}) # It has a detail/ of its own.

function(describe_settings out)
  foreach(name BUILD_TYPE CXX_FLAGS CXX_STANDARD CXX_EXTENSIONS CUDA_ARCHITECTURES CUDA_COMPILER
               RUNTIME_OUTPUT_DIRECTORY MODULE_PATH)
    list(APPEND settings "${name}=${CMAKE_${name}}")
  endforeach()
  set(${out} "${settings}" PARENT_SCOPE)
endfunction()

describe_settings(before)
if(URL)
  include(FetchContent)
  FetchContent_Declare(zipstride GIT_REPOSITORY ${URL} GIT_TAG main)
  FetchContent_MakeAvailable(zipstride)
else()
  add_subdirectory(../zipstride zipstride)
endif()
describe_settings(after)
if(NOT before STREQUAL after)
  message(FATAL_ERROR "zipstride changed\n${before}\nto\n${after}")
endif()
if(TARGET zipstride_tool OR TARGET zipstride_test_main OR TARGET benchmarks)
  message(FATAL_ERROR "zipstride added its tool, tests or benchmarks")
endif()

add_executable(header_only ../host.cpp)
target_link_libraries(header_only PRIVATE zipstride::zipstride)
