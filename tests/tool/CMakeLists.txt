# The tool as users run it. It picks its own back end, so with a GPU these tests run on CUDA.
if(NOT TARGET zipstride_tool)
  return()
endif()

file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE ".*/(.*)_test.py" "tool.\\1" name ${script})
  zipstride_pytest(${name} tool ZIPSTRIDE_TOOL=$<TARGET_FILE:zipstride_tool> ${script})
endforeach()
