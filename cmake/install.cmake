# Installs the headers and the CMake package, and sets up CPack.
include(CMakePackageConfigHelpers)

# One folder holds both zipstride/ and detail/, so no other library's detail/ is ever found.
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/zipstride)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/zipstride)
install(EXPORT zipstride-targets NAMESPACE zipstride:: DESTINATION ${package_dir})
configure_file(cmake/zipstride-config.cmake.in zipstride-config.cmake @ONLY)
# A later release serves too; CHANGELOG.md has the few steps that an upgrade needs.
write_basic_package_version_file(zipstride-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/zipstride-dependencies.cmake
              ${PROJECT_BINARY_DIR}/zipstride-config.cmake
              ${PROJECT_BINARY_DIR}/zipstride-config-version.cmake
        DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  include(CPack)
endif()
