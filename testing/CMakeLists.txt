include(DeviceTests.cmake)
include(Fuzzing.cmake)
add_subdirectory(strict)
add_subdirectory(hostile)
