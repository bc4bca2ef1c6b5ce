cmake_minimum_required(VERSION 3.25)

file(STRINGS include/zipstride/version.hpp version_lines REGEX "define ZIPSTRIDE_VERSION_")
string(REGEX MATCHALL "[0-9]+" version_parts "${version_lines}")
list(JOIN version_parts "." version)
project(zipstride VERSION ${version} LANGUAGES CXX
        DESCRIPTION "Sorts, reductions and transposes over zipped arrays, on CUDA and the host")

include(GNUInstallDirs)
include(cmake/options.cmake)
if(ZIPSTRIDE_ENABLE_CUDA)
  enable_language(CUDA)
endif()
include(cmake/zipstride-dependencies.cmake)
include(cmake/targets.cmake)

add_library(zipstride INTERFACE)
zipstride_export(zipstride zipstride)
target_compile_features(zipstride INTERFACE cxx_std_17)
target_include_directories(zipstride INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/zipstride>)
target_link_libraries(zipstride INTERFACE zipstride::dependencies)

# A parent project builds these only if it links them.
if(NOT ZIPSTRIDE_INSTALL)
  set(on_demand EXCLUDE_FROM_ALL)
endif()
add_subdirectory(src/compiled ${on_demand})
if(ZIPSTRIDE_BUILD_TOOL)
  add_subdirectory(src/io)
  add_subdirectory(src/tool)
endif()

if(ZIPSTRIDE_BUILD_TESTS OR ZIPSTRIDE_BUILD_EXAMPLES)
  find_package(dlpack CONFIG) # Without it, the files that include it are left out.
endif()
if(ZIPSTRIDE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  include(cmake/headers.cmake)
endif()
if(ZIPSTRIDE_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(ZIPSTRIDE_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(ZIPSTRIDE_INSTALL)
  include(cmake/install.cmake)
endif()
