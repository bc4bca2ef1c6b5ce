# Each folder is one program, test_<folder>, unless it has a CMakeLists.txt of its own. Its .cpp
# files reach both back ends through zipstride::compiled; only device code needs a .cu file.
find_package(GTest REQUIRED)

add_library(zipstride_test_main STATIC support/main.cpp support/oracle.cpp)
zipstride_warn(zipstride_test_main)
target_link_libraries(zipstride_test_main PUBLIC GTest::gtest zipstride::zipstride)
target_include_directories(zipstride_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

function(zipstride_test name)
  zipstride_program(test_${name} ${ARGN})
  target_link_libraries(test_${name} PRIVATE zipstride_test_main)
  # Optimising test code costs more time than it saves.
  target_compile_options(test_${name} PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-O0> $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-O0>)
  # One translation unit reads GoogleTest and CCCL once, so names must differ between files.
  set_target_properties(test_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES LABELS unit)
endfunction()

# Runs pytest with the given arguments, from the project's root.
if(NOT Python_EXECUTABLE)
  find_package(Python REQUIRED COMPONENTS Interpreter)
endif()
function(zipstride_pytest name label environment)
  add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -B -m pytest -q ${ARGN}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS ${label} ENVIRONMENT "${environment}")
endfunction()

file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM entries support)
if(NOT ZIPSTRIDE_BUILD_TOOL)
  list(REMOVE_ITEM entries io)
endif()
foreach(entry IN LISTS entries)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${entry}/CMakeLists.txt)
    add_subdirectory(${entry})
  elseif(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${entry})
    zipstride_sources(sources ${CMAKE_CURRENT_SOURCE_DIR}/${entry})
    if(sources)
      zipstride_test(${entry} ${sources})
    endif()
  endif()
endforeach()
