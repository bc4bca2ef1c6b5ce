if(NOT ZIPSTRIDE_ENABLE_MPI)
  return()
endif()
set(launch ${PROJECT_SOURCE_DIR}/scripts/mpirun-local)

zipstride_program(test_mpi main.cpp ranks.cpp)
target_link_libraries(test_mpi PRIVATE zipstride::mpi GTest::gtest)
target_include_directories(test_mpi PRIVATE ..)
target_compile_options(test_mpi PRIVATE -O0)
foreach(ranks 1 2 3 5)
  add_test(NAME mpi.${ranks} COMMAND ${launch} ${ranks} $<TARGET_FILE:test_mpi>)
  set_tests_properties(mpi.${ranks} PROPERTIES LABELS mpi PROCESSORS ${ranks} TIMEOUT 600)
endforeach()

if(TARGET zipstride_mpi_tool)
  zipstride_pytest(mpi.tool mpi
    "ZIPSTRIDE_TOOL=$<TARGET_FILE:zipstride_tool>;ZIPSTRIDE_MPI_TOOL=$<TARGET_FILE:zipstride_mpi_tool>"
    tests/mpi/tool_test.py)
  set_tests_properties(mpi.tool PROPERTIES PROCESSORS 3)
endif()
