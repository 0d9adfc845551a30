#include "../expectations.hpp"
#include "device/missing_devices.hpp"
#include "device/selection.hpp"

namespace clferry::test {
namespace {

std::size_t picked(std::string_view selector) {
  const std::vector<DeviceInfo> devices = {
      {.name = "pthread-AMD EPYC 3",
       .platform = "Portable Computing Language",
       .version = "OpenCL 3.0 PoCL",
       .kind = DeviceKind::cpu},
      {.name = "Spectre",
       .vendor = "Advanced Micro Devices",
       .platform = "AMD Accelerated Parallel Processing",
       .kind = DeviceKind::integrated_gpu},
      {.name = "NVIDIA GeForce RTX 4090", .kind = DeviceKind::discrete_gpu}};
  return detail::pick_device(devices, selector, "CLFERRY_DEVICE");
}

TEST(Selection, PrefersADiscreteGpuWhereverItIsListed) {
  EXPECT_EQ(picked(""), 2U);
  EXPECT_EQ(picked("GPU"), 2U);
}

TEST(Selection, TakesIndexesKindsAndPartsOfNames) {
  EXPECT_EQ(picked("1"), 1U);
  EXPECT_EQ(picked(" cpu "), 0U);
  EXPECT_EQ(picked("spECt"), 1U);
  EXPECT_EQ(picked("4090"), 2U);
  EXPECT_EQ(picked("pocl"), 0U);
}

TEST(Selection, TakesTheBestOfTheDevicesThatAWordFits) {
  EXPECT_EQ(picked("amd"), 1U);
  EXPECT_EQ(picked("AMD EPYC"), 0U);
}

TEST(Selection, ListsTheDevicesWhenNoneFits) {
  EXPECT_TRUE(throws(ErrorCode::no_device, "2 = NVIDIA GeForce", [] { return picked("voodoo"); }));
  EXPECT_TRUE(throws(ErrorCode::no_device, "CLFERRY_DEVICE: no device fits \"3\"",
                     [] { return picked("3"); }));
}

TEST(Selection, SaysWhatMakesMesaShowItsDevices) {
  const std::string remarks = detail::explain_empty_platform("rusticl");
  EXPECT_TRUE(throws(ErrorCode::no_device, "RUSTICL_ENABLE=radeonsi", [&] {
    return detail::pick_device(std::vector<DeviceInfo>(1), "gpu", "CLFERRY_DEVICE", remarks);
  }));
}

}  // namespace
}  // namespace clferry::test
