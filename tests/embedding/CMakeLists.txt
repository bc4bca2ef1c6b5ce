zipstride_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
zipstride_test(embedding ${sources})
set_source_files_properties(per_thread.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
