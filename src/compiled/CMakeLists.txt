zipstride_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_library(zipstride_compiled STATIC ${sources})
zipstride_export(zipstride_compiled compiled)
zipstride_warn(zipstride_compiled)
target_link_libraries(zipstride_compiled PUBLIC zipstride::zipstride zipstride::cudart)
target_compile_definitions(zipstride_compiled INTERFACE ZIPSTRIDE_COMPILED
                                              PRIVATE ZIPSTRIDE_DETAIL_BUILDING)
set_target_properties(zipstride_compiled PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
