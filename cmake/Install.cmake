# What lets other projects find an installation, wherever it is moved to.

include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/clferry)
# Every later release runs a program that was written for an earlier one, whatever its major number.
write_basic_package_version_file(${PROJECT_BINARY_DIR}/clferry-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/clferry-config.cmake
              ${PROJECT_BINARY_DIR}/clferry-config-version.cmake DESTINATION ${package_folder})
install(EXPORT clferry-targets NAMESPACE clferry:: DESTINATION ${package_folder})

# clferry_install_pkg_config(<name>.pc.in)
function(clferry_install_pkg_config template)
  file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  set(CLFERRY_PKG_CONFIG_FOLDERS
      "libdir=\${pcfiledir}/..\nincludedir=\${libdir}/${lib_to_include}")
  cmake_path(GET template STEM LAST_ONLY name)
  configure_file(${template} ${name} @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
