# 32-bit Linux, with the multilib compiler of a 64-bit system.

set(CMAKE_SYSTEM_NAME Linux)
include(${CMAKE_CURRENT_LIST_DIR}/x86.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/isolated.cmake)
