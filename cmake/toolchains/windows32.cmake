# 32-bit Windows, with the mingw-w64 of Debian or Ubuntu.

include(${CMAKE_CURRENT_LIST_DIR}/x86.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/mingw.cmake)
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,--large-address-aware)
