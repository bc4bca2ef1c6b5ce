# The graphs and peers that `zipstride bench` and the benchmarks share. The host's are all headers.
add_library(zipstride_peers INTERFACE)
target_include_directories(zipstride_peers INTERFACE ${PROJECT_SOURCE_DIR}/src)
if(ZIPSTRIDE_ENABLE_CUDA)
  add_library(zipstride_cuda_peers STATIC EXCLUDE_FROM_ALL cuda.cu)
  zipstride_warn(zipstride_cuda_peers)
  target_link_libraries(zipstride_cuda_peers PRIVATE zipstride::zipstride zipstride::cudart)
  target_link_libraries(zipstride_peers INTERFACE zipstride_cuda_peers)
endif()
