zipstride_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
zipstride_test(adapters ${sources})
set_source_files_properties(standard.cpp PROPERTIES COMPILE_OPTIONS -std=c++20)
