# 64-bit Windows, with the mingw-w64 of Debian or Ubuntu.

set(CMAKE_SYSTEM_PROCESSOR x86_64)
include(${CMAKE_CURRENT_LIST_DIR}/mingw.cmake)
