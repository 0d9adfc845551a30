# What lets other projects find an installation, wherever it is moved to.

include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/clferry)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/clferry-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/clferry-config.cmake
              ${PROJECT_BINARY_DIR}/clferry-config-version.cmake DESTINATION ${package_folder})
install(EXPORT clferry-targets NAMESPACE clferry:: DESTINATION ${package_folder})

file(RELATIVE_PATH CLFERRY_PKG_CONFIG_TO_PREFIX ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_PREFIX})

# clferry_install_pkg_config(<name>.pc.in)
function(clferry_install_pkg_config template)
  cmake_path(GET template STEM LAST_ONLY name)
  configure_file(${template} ${name} @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
