#include "../expectations.hpp"
#include "device/quirks.hpp"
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

TEST(Quirks, GoOnlyToTheDevicesThatHaveThem) {
  using detail::quirks_for;
  EXPECT_TRUE(quirks_for({0x10DE, DeviceKind::discrete_gpu, "H100", "a cl_nv_create_buffer"})
                  .host_memory_by_nv_extension);
  EXPECT_FALSE(quirks_for({0x10DE, DeviceKind::discrete_gpu, "H100", "cl_nv_create_buffer2"})
                   .host_memory_by_nv_extension);
  EXPECT_NE(quirks_for({0x1002, DeviceKind::integrated_gpu, "Devastator", ""}).single_queue_reason,
            "");
  EXPECT_EQ(quirks_for({0x1002, DeviceKind::integrated_gpu, "gfx1103", ""}).single_queue_reason,
            "");
  EXPECT_NE(quirks_for({0x1002, DeviceKind::discrete_gpu, "gfx1100", ""}).mappable_flags, 0U);
  EXPECT_EQ(quirks_for({0x8086, DeviceKind::integrated_gpu, "Iris", ""}).in_place_address_multiple,
            4096U);
  EXPECT_EQ(quirks_for({0x8086, DeviceKind::cpu, "pthread", ""}).in_place_address_multiple, 1U);
}

}  // namespace
}  // namespace clferry::test
