add_test(NAME architectures COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/architectures.cmake)
if(NOT ZIPSTRIDE_ENABLE_CUDA)
  return()
endif()

zipstride_test(platforms runtime.cpp)
foreach(function cudaDeviceGetAttribute cudaMallocAsync cudaMallocFromPoolAsync cudaFreeAsync
                 cudaGetDevice cudaSetDevice dlopen dlsym)
  target_link_options(test_platforms PRIVATE LINKER:--wrap=${function})
endforeach()

add_library(wrapped_namespace OBJECT wrapped_namespace.cu)
target_link_libraries(wrapped_namespace PRIVATE zipstride::zipstride)
target_compile_definitions(wrapped_namespace PRIVATE THRUST_CUB_WRAPPED_NAMESPACE=mine)
