# Defines zipstride::dependencies and zipstride::cudart from what the using project has. It runs in
# our build and again in every project that finds the installed package, so no path is baked in.
function(zipstride_find_dependencies with_cuda default_runtime)
  # A host-only build looks too, because the toolkit is where most people have CCCL.
  find_package(CUDAToolkit QUIET)
  if(CMAKE_CUDA_COMPILER_LOADED)
    set(with_cuda ON)
  elseif(NOT CUDAToolkit_FOUND)
    set(with_cuda OFF)
  endif()

  if(NOT TARGET CCCL::CCCL)
    if(NOT DEFINED CCCL_THRUST_DEVICE_SYSTEM AND NOT DEFINED CCCL_THRUST_HOST_SYSTEM)
      set(CCCL_ENABLE_DEFAULT_THRUST_TARGET OFF) # Leaves Thrust's systems for the parent to choose.
    endif()
    find_package(CCCL CONFIG QUIET
                 HINTS ${CUDAToolkit_LIBRARY_DIR}/cmake ${CUDAToolkit_TARGET_DIR}/lib/cmake)
  endif()
  if(NOT TARGET CCCL::CCCL)
    return() # The caller sees that there are no targets.
  endif()
  add_library(zipstride::dependencies INTERFACE IMPORTED GLOBAL)
  add_library(zipstride::cudart INTERFACE IMPORTED GLOBAL)
  target_link_libraries(zipstride::dependencies INTERFACE CCCL::CCCL ${CMAKE_DL_LIBS})
  if(NOT TARGET CCCL::Thrust)
    target_link_libraries(zipstride::dependencies INTERFACE Thrust::Thrust)
    if(NOT with_cuda)
      target_compile_definitions(zipstride::dependencies INTERFACE
        $<$<NOT:$<TARGET_EXISTS:CCCL::Thrust>>:THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP>)
    endif()
  endif()

  if(with_cuda)
    target_include_directories(zipstride::dependencies INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
    set(runtime "${CMAKE_CUDA_RUNTIME_LIBRARY}")
    if(NOT runtime AND NOT CMAKE_CUDA_COMPILER_LOADED)
      set(runtime "${default_runtime}")
    endif()
    string(TOLOWER "${runtime}" runtime)
    if(runtime STREQUAL "shared")
      target_link_libraries(zipstride::cudart INTERFACE CUDA::cudart)
    elseif(NOT runtime STREQUAL "none")
      target_link_libraries(zipstride::cudart INTERFACE CUDA::cudart_static)
    endif()
  endif()

  find_package(OpenMP QUIET COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    # OpenMP::OpenMP_CXX flags only C++ files, which would leave Host serial in .cu files.
    separate_arguments(flags NATIVE_COMMAND "${OpenMP_CXX_FLAGS}")
    list(JOIN flags "$<COMMA>" flags)
    target_link_libraries(zipstride::dependencies INTERFACE OpenMP::OpenMP_CXX)
    target_compile_options(zipstride::dependencies INTERFACE
      "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=${flags}>")
  endif()
endfunction()

if(NOT TARGET zipstride::dependencies)
  zipstride_find_dependencies("${ZIPSTRIDE_ENABLE_CUDA}" "${ZIPSTRIDE_BUILT_RUNTIME}")
endif()
