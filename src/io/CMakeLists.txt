find_package(ZLIB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(zipstride_io ${sources})
add_library(zipstride::io ALIAS zipstride_io)
set_target_properties(zipstride_io PROPERTIES EXPORT_NAME io POSITION_INDEPENDENT_CODE ON)
target_link_libraries(zipstride_io PUBLIC zipstride::zipstride PRIVATE ZLIB::ZLIB)
