# The `package` target: a .zip for Windows or a .tar.gz for Linux, which works from any folder, and
# where Debian's tools are, a .deb.

set(CPACK_GENERATOR TGZ)
find_program(CLFERRY_DPKG_SHLIBDEPS dpkg-shlibdeps)
mark_as_advanced(CLFERRY_DPKG_SHLIBDEPS)
if(WIN32)
  set(CPACK_GENERATOR ZIP)
elseif(CLFERRY_NATIVE AND CLFERRY_DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_PACKAGE_CONTACT "The clferry authors")
set(CPACK_PACKAGE_DESCRIPTION
    "A C++20 library that moves data between a host and any OpenCL device and
overlaps it with kernels, the libraries that run programs written for AMD's
CAL, their headers, a C interface, a Python package, and the clferry command.")
set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_IGNORE_FILES "^${PROJECT_SOURCE_DIR}/(build[^/]*|\\.git)/")
# Whatever the umask of the one who builds.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Our headers include OpenCL's, and programs link its loader.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-opencl-dev | opencl-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "python3-numpy, python3-pyopencl")

# CPack's own list of libraries would offer the accelerator's private libOpenCL.so.1 to other packages.
set(shlibs ${PROJECT_BINARY_DIR}/shlibs)
file(CONFIGURE OUTPUT ${shlibs}
     CONTENT "libclferry ${CLFERRY_ABI_VERSION} clferry (>= ${PROJECT_VERSION})\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${shlibs})
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

include(CPack)
