# The tool as users run it. It picks its own back end, so with a GPU these tests run on CUDA.
find_package(Python3 COMPONENTS Interpreter)
if(NOT TARGET zipstride_tool OR NOT Python3_FOUND)
  return()
endif()

set(scripts sort info safety bench tables dialects archives spill)
execute_process(COMMAND ${Python3_EXECUTABLE} -c "import numpy, pandas, scipy"
                RESULT_VARIABLE lacks_scipy OUTPUT_QUIET ERROR_QUIET)
if(lacks_scipy)
  message(STATUS "${Python3_EXECUTABLE} lacks SciPy or pandas, so the tool is not checked against them")
else()
  list(APPEND scripts scipy)
endif()

foreach(script IN LISTS scripts)
  add_test(NAME tool.${script} COMMAND ${Python3_EXECUTABLE} -B
           ${CMAKE_CURRENT_SOURCE_DIR}/${script}_test.py $<TARGET_FILE:zipstride_tool>)
  set_tests_properties(tool.${script} PROPERTIES LABELS tool)
endforeach()
