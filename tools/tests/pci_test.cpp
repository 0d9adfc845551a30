// Reading a device's link from folders that are laid out as Linux's /sys.

#include "../check/pci.hpp"

#include <gtest/gtest.h>

#include <array>
#include <fstream>
#include <random>

namespace clferry::check {
namespace {

namespace fs = std::filesystem;

class Sysfs : public ::testing::Test {
 protected:
  void TearDown() override { fs::remove_all(root_); }

  /// Adds a port below the last one.
  void add(const char* vendor, const char* speed, int lanes, const char* max_speed, int max_lanes) {
    fs::create_directories(last_ /= "port");
    set("vendor", vendor);
    set("current_link_speed", speed);
    set("current_link_width", std::to_string(lanes));
    set("max_link_speed", max_speed);
    set("max_link_width", std::to_string(max_lanes));
  }

  void set(const char* file, const std::string& text) const {
    std::ofstream(last_ / file) << text << '\n';
  }

  [[nodiscard]] PciFacts read(std::span<const unsigned> cpus = {}) const {
    const fs::path link = root_ / "bus/pci/devices/0000:3b:00.0";
    fs::create_directories(link.parent_path());
    if (!fs::exists(link)) fs::create_directory_symlink(last_, link);
    return read_pci_facts("0000:3b:00.0", root_, cpus);
  }

  const fs::path root_ =
      fs::path(::testing::TempDir()) / ("clferry-sysfs-" + std::to_string(std::random_device()()));
  fs::path last_ = root_ / "devices/pci0000:3a";
};

TEST_F(Sysfs, GivesTheLinkAndTheLimitsOfBothEnds) {
  add("0x8086", "8.0 GT/s PCIe", 8, "8.0 GT/s PCIe", 16);
  add("0x10de", "8.0 GT/s PCIe", 8, "16.0 GT/s PCIe", 16);
  const PciFacts facts = read();
  EXPECT_EQ(facts.link, (PciLink{3, 8}));
  EXPECT_EQ(facts.device_limit, (PciLink{4, 16}));
  EXPECT_EQ(facts.slot_limit, (PciLink{3, 16}));
}

TEST_F(Sysfs, FindsANarrowLinkAboveASwitch) {
  add("0x8086", "8 GT/s", 4, "8 GT/s", 4);
  add("0x10b5", "8 GT/s", 4, "8 GT/s", 16);
  add("0x10b5", "8 GT/s", 16, "8 GT/s", 16);
  add("0x10de", "8 GT/s", 16, "8 GT/s", 16);
  EXPECT_EQ(read().link, (PciLink{3, 4}));
  EXPECT_EQ(read().slot_limit, (PciLink{3, 4}));
}

TEST_F(Sysfs, LooksPastTheSwitchInsideACard) {
  add("0x8086", "16.0 GT/s PCIe", 8, "32.0 GT/s PCIe", 16);
  add("0x8086", "16.0 GT/s PCIe", 8, "16.0 GT/s PCIe", 8);
  add("0x8086", "2.5 GT/s PCIe", 1, "2.5 GT/s PCIe", 1);
  add("0x8086", "2.5 GT/s PCIe", 1, "2.5 GT/s PCIe", 1);
  EXPECT_EQ(read().link, (PciLink{4, 8}));
  EXPECT_EQ(read().device_limit, (PciLink{4, 8}));
}

TEST_F(Sysfs, ClaimsNothingThatItCannotRead) {
  EXPECT_EQ(read_pci_facts("0000:3b:00.0", root_, {}).link, std::nullopt);
  add("0x10de", "Unknown", 0, "Unknown", 255);
  set("numa_node", "-1");
  const PciFacts facts = read();
  EXPECT_EQ(facts.address, "0000:3b:00.0");
  EXPECT_EQ(facts.link, std::nullopt);
  EXPECT_EQ(facts.numa_node, std::nullopt);
}

TEST_F(Sysfs, TellsWhetherTheProcessKeepsToTheDevicesNode) {
  add("0x10de", "32.0 GT/s PCIe", 16, "32.0 GT/s PCIe", 16);
  set("numa_node", "1");
  set("local_cpulist", "16-31,40,48-63");
  EXPECT_EQ(read().numa_node, 1U);
  EXPECT_FALSE(read(std::array{16U, 31U, 40U, 63U}).runs_on_other_nodes);
  EXPECT_TRUE(read(std::array{16U, 41U}).runs_on_other_nodes);
}

}  // namespace
}  // namespace clferry::check
