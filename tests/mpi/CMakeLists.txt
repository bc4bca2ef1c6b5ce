if(NOT ZIPSTRIDE_ENABLE_MPI)
  return()
endif()
set(launch ${PROJECT_SOURCE_DIR}/scripts/mpirun-local)

zipstride_program(test_mpi main.cpp ranks_test.cpp)
target_link_libraries(test_mpi PRIVATE zipstride::mpi GTest::gtest)
target_include_directories(test_mpi PRIVATE ..)
target_compile_options(test_mpi PRIVATE -O0)
foreach(ranks 1 2 3 5)
  add_test(NAME mpi.${ranks} COMMAND ${launch} ${ranks} $<TARGET_FILE:test_mpi>)
  set_tests_properties(mpi.${ranks} PROPERTIES LABELS mpi PROCESSORS ${ranks} TIMEOUT 600)
endforeach()

if(TARGET zipstride_mpi_tool)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_test(NAME mpi.tool COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/tool_test.py
           $<TARGET_FILE:zipstride_tool> ${launch} $<TARGET_FILE:zipstride_mpi_tool>)
  set_tests_properties(mpi.tool PROPERTIES LABELS mpi PROCESSORS 3
                       ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/tool)
endif()
