#include "device/quirks.hpp"

#include <gtest/gtest.h>

namespace clferry::test {
namespace {

using detail::Driver;
using detail::Quirks;
using detail::quirks_for;

Quirks radeon(const char* name, const char* platform, const char* driver_version) {
  return quirks_for({.vendor_id = 0x1002,
                     .kind = DeviceKind::discrete_gpu,
                     .name = name,
                     .platform = platform,
                     .driver_version = driver_version});
}

Quirks under_amds_driver(const char* name, const char* version) {
  return radeon(name, "AMD Accelerated Parallel Processing", version);
}
Quirks under_catalyst(const char* name) { return under_amds_driver(name, "1800.11 (VM)"); }
Quirks under_rocm(const char* name) { return under_amds_driver(name, "3602.0 (HSA1.1,LC)"); }
Quirks under_mesa(const char* name) { return radeon(name, "rusticl", "25.0.7-2"); }

TEST(Quirks, OneCardDiffersUnderEachDriver) {
  EXPECT_NE(under_catalyst("Tahiti").mappable_flags, 0U);
  EXPECT_NE(under_amds_driver("gfx1030", "3628.0 (PAL,HSAIL)").mappable_flags, 0U);
  EXPECT_EQ(under_rocm("gfx1030").mappable_flags, 0U);
  EXPECT_EQ(under_mesa("AMD Radeon RX 6800 (radeonsi, navi21)").mappable_flags, 0U);
  EXPECT_TRUE(under_rocm("gfx1030").flush_is_barrier);
  EXPECT_FALSE(under_catalyst("Tahiti").flush_is_barrier);
}

TEST(Quirks, NvidiasBelongToItsDriverAndNotToItsCards) {
  detail::DeviceIdentity card = {0x10DE, DeviceKind::discrete_gpu, "H100", "a cl_nv_create_buffer",
                                 "NVIDIA CUDA"};
  EXPECT_TRUE(quirks_for(card).host_memory_by_nv_extension);
  EXPECT_TRUE(quirks_for(card).migration_keeps_list);
  card.extensions = "cl_nv_create_buffer2";
  card.platform = "rusticl";
  EXPECT_FALSE(quirks_for(card).host_memory_by_nv_extension);
  EXPECT_FALSE(quirks_for(card).migration_keeps_list);
}

TEST(Quirks, AnApuIsKnownByItsChipWhereTheDriverDeniesIt) {
  for (const Quirks& apu :
       {under_rocm("gfx90c:xnack-"), under_rocm("gfx1103"),
        under_mesa("AMD Radeon Graphics (radeonsi, renoir, LLVM 19.1.7, DRM 3.61)"),
        under_mesa("AMD Radeon 780M (radeonsi, gfx1103_r1, ACO, DRM 3.61)")}) {
    EXPECT_TRUE(apu.is_apu);
    EXPECT_EQ(apu.in_place_address_multiple, 4096U);
    EXPECT_EQ(apu.single_queue_reason, "");
  }
  EXPECT_FALSE(under_rocm("gfx90a:sramecc+:xnack-").is_apu);
  EXPECT_FALSE(under_mesa("AMD Radeon RX 6800 (radeonsi, navi21, ACO, DRM 3.61)").is_apu);
}

TEST(Quirks, TheA10GetsOneQueueUnderEveryDriver) {
  for (const Quirks& a10 :
       {under_catalyst("Devastator"), under_rocm("gfx700"),
        under_mesa("AMD Radeon R7 Graphics (radeonsi, kaveri, ACO)"),
        radeon("AMD ARUBA (DRM 2.50.0 / 6.1.0, LLVM 15.0.6)", "Clover", "22.3.6")}) {
    EXPECT_NE(a10.single_queue_reason, "");
  }
}

TEST(Quirks, OnlyAmdsOwnDriversCountRdnasComputeUnitsInPairs) {
  EXPECT_EQ(under_rocm("gfx1030").compute_units_per_reported, 2U);
  EXPECT_EQ(under_rocm("gfx906").compute_units_per_reported, 1U);
  EXPECT_EQ(under_mesa("AMD Radeon 890M (radeonsi, gfx1150)").compute_units_per_reported, 1U);
}

TEST(Quirks, AFaultOfOneReleaseSparesTheLaterOnes) {
  EXPECT_TRUE(radeon("llvmpipe", "rusticl", "22.3.6").unmap_needs_finished_map);
  EXPECT_FALSE(under_mesa("llvmpipe").unmap_needs_finished_map);
}

TEST(Quirks, IntelsGpusAndCpusHaveDifferentDrivers) {
  const Quirks gpu =
      quirks_for({0x8086, DeviceKind::integrated_gpu, "Iris", "", "Intel(R) OpenCL Graphics"});
  EXPECT_EQ(gpu.driver, Driver::intel_gpu);
  EXPECT_EQ(gpu.in_place_address_multiple, 4096U);
  const Quirks cpu = quirks_for({0x8086, DeviceKind::cpu, "Xeon", "", "Intel(R) OpenCL"});
  EXPECT_EQ(cpu.driver, Driver::intel_cpu);
  EXPECT_EQ(cpu.in_place_address_multiple, 1U);
}

}  // namespace
}  // namespace clferry::test
