include(DeviceTests.cmake)
add_subdirectory(strict)
