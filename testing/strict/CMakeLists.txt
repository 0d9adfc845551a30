# The strict driver. Tests that steer it link it; the loader finds it through OPENCL_LAYERS.
add_library(
  clferry_strict SHARED
  src/buffer_commands.cpp
  src/buffers.cpp
  src/callbacks.cpp
  src/control.cpp
  src/driver.cpp
  src/environment.cpp
  src/events.cpp
  src/images.cpp
  src/kernels.cpp
  src/layer.cpp
  src/maps.cpp
  src/memory.cpp
  src/object.cpp
  src/platform.cpp
  src/queues.cpp
  src/region.cpp
  src/scheduler.cpp
  src/transfer.cpp)
target_include_directories(clferry_strict PUBLIC include)
target_include_directories(clferry_strict SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(clferry_strict PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_compile_options(clferry_strict PRIVATE -O1)
target_link_libraries(clferry_strict PRIVATE Threads::Threads)
target_link_options(clferry_strict PRIVATE LINKER:-z,nodelete)
clferry_compile_as_one_unit(clferry_strict)
set_target_properties(clferry_strict PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_executable(strict_launcher launcher.cpp)
target_link_libraries(strict_launcher PRIVATE clferry_strict OpenCL::OpenCL)
target_compile_definitions(strict_launcher PRIVATE CL_TARGET_OPENCL_VERSION=120)
set_target_properties(strict_launcher PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

clferry_add_test_program(
  strict_tests
  SOURCES tests/faults_test.cpp tests/lifetime_test.cpp tests/memory_test.cpp tests/models_test.cpp
          tests/scheduling_test.cpp
  LIBRARIES clferry_strict OpenCL::OpenCL)
target_compile_definitions(strict_tests PRIVATE CL_TARGET_OPENCL_VERSION=120)
clferry_add_device_test(strict COMMAND strict_tests ONLY discrete LABELS threads)
