# The Python package, imported from the build. conftest.py says what --spaces does.
if(NOT TARGET zipstride_python)
  return()
endif()

function(python_test name label)
  zipstride_pytest(${name} ${label}
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;HYPOTHESIS_STORAGE_DIRECTORY=${CMAKE_CURRENT_BINARY_DIR}"
    ${ARGN})
  set_tests_properties(${name} PROPERTIES COST 60)
endfunction()

python_test(python python)
if(ZIPSTRIDE_ENABLE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  python_test(python.cuda python_cuda --spaces=dlpack_cuda,cupy_stand_in
              --cudart=libcudart.so.${CUDAToolkit_VERSION_MAJOR})
  set_tests_properties(python.cuda PROPERTIES
    ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_append:${CUDAToolkit_LIBRARY_DIR})
endif()
