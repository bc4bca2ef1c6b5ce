# Helpers for the project's own targets.

# Makes `target` available as zipstride::`name`, in the build and once installed.
function(zipstride_export target name)
  add_library(zipstride::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  if(ZIPSTRIDE_INSTALL)
    install(TARGETS ${target} EXPORT zipstride-targets)
  endif()
endfunction()

# Turns warnings on. CMAKE_COMPILE_WARNING_AS_ERROR makes them errors.
function(zipstride_warn target)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
  # `&` on booleans avoids a branch on purpose, and libstdc++ 12's std::stable_sort calls a function
  # that it has deprecated itself.
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-bitwise-instead-of-logical;-Wno-deprecated-declarations>")
  if(CMAKE_COMPILE_WARNING_AS_ERROR)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Werror>")
  endif()
endfunction()

# The .cpp files of `folder`, and its .cu files when CUDA is on.
function(zipstride_sources out folder)
  set(patterns ${folder}/*.cpp)
  if(ZIPSTRIDE_ENABLE_CUDA)
    list(APPEND patterns ${folder}/*.cu)
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  if(NOT dlpack_FOUND)
    list(FILTER sources EXCLUDE REGEX "/(dlpack|graph_library)\\.cpp$")
  endif()
  set(${out} ${sources} PARENT_SCOPE)
endfunction()

# A test, example or benchmark. ZIPSTRIDE_WITH_CUDA tells its .cpp files that Cuda can be called.
function(zipstride_program target)
  add_executable(${target} ${ARGN})
  zipstride_warn(${target})
  target_link_libraries(${target} PRIVATE zipstride::compiled $<TARGET_NAME_IF_EXISTS:zipstride_io>
                                          $<TARGET_NAME_IF_EXISTS:dlpack::dlpack>)
  if(ZIPSTRIDE_ENABLE_CUDA)
    target_compile_definitions(${target} PRIVATE ZIPSTRIDE_WITH_CUDA)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
  endif()
endfunction()
