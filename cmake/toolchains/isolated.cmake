# Keeps a cross build from finding the host's libraries, which it could not link.

set(CMAKE_FIND_ROOT_PATH ${CMAKE_BINARY_DIR}/cross)
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(CMAKE_DISABLE_FIND_PACKAGE_PkgConfig ON)
set(CMAKE_DISABLE_FIND_PACKAGE_MPI ON)
set(CMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit ON)

# Has the project make its dependencies for the target; see cmake/CrossDependencies.cmake.
set(CLFERRY_CROSS_DEPENDENCIES ON)
