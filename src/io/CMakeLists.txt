find_package(ZLIB REQUIRED)
find_package(LibArchive REQUIRED)

zipstride_sources(sources ${CMAKE_CURRENT_SOURCE_DIR}/*)
add_library(zipstride_io STATIC ${sources})
zipstride_export(zipstride_io io)
zipstride_warn(zipstride_io)
target_link_libraries(zipstride_io PUBLIC zipstride::zipstride PRIVATE ZLIB::ZLIB LibArchive::LibArchive)
# One translation unit reads the standard headers once, and inlines the small parsers.
set_target_properties(zipstride_io PROPERTIES
  POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
