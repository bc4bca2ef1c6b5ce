# Against RMM's own headers, where ZIPSTRIDE_RMM_INCLUDES lists their folders and CCCL is RMM's.
if(ZIPSTRIDE_ENABLE_CUDA AND ZIPSTRIDE_RMM_INCLUDES)
  zipstride_test(rmm resource_ref.cpp)
  target_include_directories(test_rmm SYSTEM PRIVATE ${ZIPSTRIDE_RMM_INCLUDES})
  target_compile_definitions(test_rmm PRIVATE LIBCUDACXX_ENABLE_EXPERIMENTAL_MEMORY_RESOURCE)
endif()
