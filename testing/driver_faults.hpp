#pragma once

// For a test that a real driver's own fault would fail. docs/drivers.md lists those faults.

#include <CL/cl.h>
#include <gtest/gtest.h>

#include <array>
#include <string>

namespace clferry::test {

// How the answer of `driver_of` starts.
inline constexpr const char* kIntelCpuRuntime = "Intel(R) OpenCL 20";
inline constexpr const char* kRusticl = "rusticl ";
inline constexpr const char* kRusticl22 = "rusticl 22.";

/// The platform's name and the driver's version, as in "rusticl 25.0.7".
inline std::string driver_of(cl_device_id device) {
  cl_platform_id platform = nullptr;
  std::array<char, 256> name = {};
  std::array<char, 256> version = {};
  clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(platform), &platform, nullptr);
  clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size(), name.data(), nullptr);
  clGetDeviceInfo(device, CL_DRIVER_VERSION, version.size(), version.data(), nullptr);
  return std::string(name.data()) + ' ' + version.data();
}

}  // namespace clferry::test

/// Skips the rest of a test on one driver, and gives its name, its version and the fault.
#define SKIP_ON_DRIVER(device, driver, fault)                                               \
  do {                                                                                      \
    const std::string actual_driver = ::clferry::test::driver_of(device);                   \
    if (actual_driver.starts_with(driver)) GTEST_SKIP() << actual_driver << ' ' << (fault); \
  } while (false)
