find_package(CLI11 CONFIG REQUIRED)

# All but main(), which zipstride-mpi shares.
add_library(zipstride_commands STATIC
  accumulators.cpp budget.cpp command_line.cpp console.cpp device.cpp
  info.cpp coalescer.cpp pipeline.cpp sorter.cpp spill.cpp renumber.cpp sort.cpp)
zipstride_warn(zipstride_commands)
target_link_libraries(zipstride_commands PUBLIC zipstride::compiled zipstride::io
                                         PRIVATE CLI11::CLI11)
if(ZIPSTRIDE_ENABLE_CUDA)
  target_compile_definitions(zipstride_commands PUBLIC ZIPSTRIDE_WITH_CUDA)
endif()
set_target_properties(zipstride_commands PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# Optimising CLI11 would take longer than compiling the rest of the tool.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)

function(zipstride_install_tool target name sources)
  add_executable(${target} ${sources})
  zipstride_warn(${target})
  target_link_libraries(${target} PRIVATE zipstride_commands ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name})
  if(ZIPSTRIDE_INSTALL)
    # Finds a shared CUDA runtime, and MPI, wherever the build did.
    set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${target})
  endif()
endfunction()

zipstride_install_tool(zipstride_tool zipstride "main.cpp;bench.cpp" zipstride_peers)
if(ZIPSTRIDE_ENABLE_MPI)
  zipstride_install_tool(zipstride_mpi_tool zipstride-mpi mpi/main.cpp zipstride::mpi)
endif()
