find_package(CLI11 CONFIG REQUIRED)

# All but main(), which zipstride-mpi shares.
add_library(zipstride_commands STATIC
  command_line.cpp console.cpp device.cpp entries.cpp info.cpp renumber.cpp sort.cpp)
zipstride_warn(zipstride_commands)
target_link_libraries(zipstride_commands PUBLIC zipstride::compiled zipstride::io
                                         PRIVATE CLI11::CLI11)
if(ZIPSTRIDE_ENABLE_CUDA)
  target_compile_definitions(zipstride_commands PUBLIC ZIPSTRIDE_WITH_CUDA)
endif()
set_target_properties(zipstride_commands PROPERTIES UNITY_BUILD ON)
# Optimising CLI11 would take longer than compiling the rest of the tool.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(zipstride_tool main.cpp)
zipstride_warn(zipstride_tool)
target_link_libraries(zipstride_tool PRIVATE zipstride_commands)
set_target_properties(zipstride_tool PROPERTIES OUTPUT_NAME zipstride)
if(ZIPSTRIDE_INSTALL)
  # Finds a shared CUDA runtime wherever the build did.
  set_target_properties(zipstride_tool PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS zipstride_tool)
endif()
