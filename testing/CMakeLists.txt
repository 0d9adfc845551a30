include(DeviceTests.cmake)
add_subdirectory(strict)
add_subdirectory(hostile)
