find_package(ZLIB REQUIRED)

zipstride_sources(sources ${CMAKE_CURRENT_SOURCE_DIR}/*)
add_library(zipstride_io STATIC ${sources})
zipstride_export(zipstride_io io)
zipstride_warn(zipstride_io)
target_link_libraries(zipstride_io PUBLIC zipstride::zipstride PRIVATE ZLIB::ZLIB)
find_package(LibArchive QUIET)
if(LibArchive_FOUND)
  target_link_libraries(zipstride_io PRIVATE LibArchive::LibArchive)
  target_compile_definitions(zipstride_io PRIVATE ZIPSTRIDE_WITH_LIBARCHIVE)
else()
  message(STATUS "libarchive was not found: tar, zip, .npz, bzip2, xz and zstd will not be read")
endif()
# One translation unit reads the standard headers once, and inlines the small parsers.
set_target_properties(zipstride_io PROPERTIES
  POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
