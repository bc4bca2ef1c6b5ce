execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

zipstride_sources(sources ${CMAKE_CURRENT_SOURCE_DIR}/src)
if(SKBUILD_SABI_VERSION) # One module for every Python leaves what differs to nanobind-backend.
  set(stable_abi BACKEND_MODULE nanobind_backend)
endif()
nanobind_add_module(zipstride_python NOMINSIZE NB_SUPPRESS_WARNINGS ${stable_abi} ${sources})
zipstride_warn(zipstride_python)
target_link_libraries(zipstride_python PRIVATE zipstride::compiled)
if(ZIPSTRIDE_ENABLE_CUDA)
  target_compile_definitions(zipstride_python PRIVATE ZIPSTRIDE_WITH_CUDA)
endif()
set(package ${CMAKE_CURRENT_BINARY_DIR}/zipstride)
set_target_properties(zipstride_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

if(SKBUILD)
  install(TARGETS zipstride_python LIBRARY DESTINATION zipstride)
else()
  # With this folder of the build on PYTHONPATH, the package imports from its sources.
  file(MAKE_DIRECTORY ${package})
  file(GLOB entries CONFIGURE_DEPENDS zipstride/*.py zipstride/_check zipstride/pyg)
  foreach(entry IN LISTS entries)
    cmake_path(GET entry FILENAME name)
    file(CREATE_LINK ${entry} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
