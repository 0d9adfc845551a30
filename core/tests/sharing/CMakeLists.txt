if(TARGET clferry_vulkan_session)
  clferry_add_test_program(core_vulkan_tests SOURCES vulkan_test.cpp LIBRARIES clferry_vulkan_session)
  clferry_add_device_test(core.vulkan COMMAND core_vulkan_tests ONLY plain nvidia LABELS vulkan)
endif()

# The test driver's names are those of 64-bit Windows, where a symbol has no decoration.
if(WIN32 AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  clferry_add_test_program(
    core_direct3d_tests SOURCES d3d11_test.cpp d3d12_test.cpp sharing_driver.cpp
    LIBRARIES clferry_objects d3d11 d3d12)
  foreach(function clCreateContext clGetContextInfo clGetDeviceInfo clGetImageInfo
                   clGetExtensionFunctionAddressForPlatform clGetSupportedImageFormats
                   _ZN7clferry6detail6system15opencl_functionEPKc)
    target_link_options(core_direct3d_tests PRIVATE LINKER:--wrap=${function})
  endforeach()
  clferry_add_device_test(core.direct3d COMMAND core_direct3d_tests)
endif()
