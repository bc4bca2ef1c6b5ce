# Other projects that use zipstride, each built outside the checkout by build.sh. The programs that
# need a GPU are kept in this folder of the build, and run as tests of their own.
function(consumer_test way)
  add_test(NAME consumer.${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/build.sh ${way}
           ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_BINARY_DIR})
  set(environment CXX=${CMAKE_CXX_COMPILER} CCCL_DIR=${CCCL_DIR})
  if(ZIPSTRIDE_ENABLE_CUDA)
    list(APPEND environment CUDACXX=${CMAKE_CUDA_COMPILER})
  endif()
  set_tests_properties(consumer.${way} PROPERTIES LABELS consumer ENVIRONMENT "${environment}")
endfunction()

function(consumer_gpu_test name way)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES DEPENDS consumer.${way} SKIP_RETURN_CODE 77)
endfunction()

foreach(way add_subdirectory fetch_content plain_include)
  consumer_test(${way})
endforeach()
if(ZIPSTRIDE_INSTALL AND ZIPSTRIDE_BUILD_TOOL)
  consumer_test(moved_prefix)
  consumer_test(archive)
endif()

if(ZIPSTRIDE_ENABLE_CUDA)
  set(here ${CMAKE_CURRENT_BINARY_DIR})
  consumer_test(two_copies)
  consumer_gpu_test(two_copies.old_first two_copies ${here}/load ${here}/sm75.so ${here}/sm90.so)
  consumer_gpu_test(two_copies.new_first two_copies ${here}/load ${here}/sm90.so ${here}/sm75.so)
  if(TEST consumer.moved_prefix)
    consumer_gpu_test(cuda_without_nvcc moved_prefix ${here}/cuda_without_nvcc)
  endif()
endif()
