# Each file is a program, example_<name>, and a test. One that needs a GPU exits with 77 without.
zipstride_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
if(NOT ZIPSTRIDE_BUILD_TOOL)
  list(FILTER sources EXCLUDE REGEX "/(convert_file|tutorial)\\.cpp$")
endif()
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  zipstride_program(example_${name} ${source})
  if(ZIPSTRIDE_BUILD_TESTS)
    add_test(NAME example.${name} COMMAND example_${name})
    set_tests_properties(example.${name} PROPERTIES LABELS example
      SKIP_RETURN_CODE 77 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endif()
endforeach()
