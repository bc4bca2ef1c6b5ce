# Misuse that must not compile. Each file here compiles as it is, and holds cases of the form
#
#   #if defined(CASE_NAME)  // expect: a regular expression that the compiler's output matches
#
# Every case is a test of its own.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM stem)
  add_library(misuse_${stem} OBJECT ${source})
  target_link_libraries(misuse_${stem} PRIVATE zipstride::zipstride)
  target_compile_options(misuse_${stem} PRIVATE -O0)

  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(STRINGS ${source} cases REGEX "defined\\(CASE_.*// expect: ")
  foreach(case IN LISTS cases)
    string(REGEX MATCH "defined\\((CASE_[A-Z0-9_]+)\\) *// expect: (.*)" matched "${case}")
    set(name misuse.${stem}.${CMAKE_MATCH_1})
    set(property TARGET_PROPERTY:misuse_${stem})
    add_test(NAME ${name} COMMAND_EXPAND_LISTS COMMAND
      ${CMAKE_CXX_COMPILER} -std=c++17 -fsyntax-only -D${CMAKE_MATCH_1} ${source}
      "-I$<JOIN:$<${property},INCLUDE_DIRECTORIES>,;-I>"
      "$<$<BOOL:$<${property},COMPILE_DEFINITIONS>>:-D$<JOIN:$<${property},COMPILE_DEFINITIONS>,;-D>>")
    set_tests_properties(${name} PROPERTIES
      LABELS misuse PASS_REGULAR_EXPRESSION "error[^\n]*${CMAKE_MATCH_2}")
  endforeach()
endforeach()
