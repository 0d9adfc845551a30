#pragma once

#include "boxes.hpp"

namespace clferry::test {

class Flips : public BoxTest {
 protected:
  static constexpr Extent kFrame{7680, 1101};
  static constexpr Extent kTwoPieces{7680, 4400};
  static constexpr Placing kBottomUp{0, -7680};
  static constexpr Placing kTopDown{0, 7680};

  void SetUp() override {
    if (!stages()) GTEST_SKIP() << "a device that shares the host's memory does not flip rows";
    SKIP_WITHOUT_PINNED_MEMORY();
  }

  [[nodiscard]] Buffer buffer_with(cl_mem_flags flags) const {
    cl_mem memory =
        clCreateBuffer(engine.context(), flags, kTopDown.bytes(kFrame), nullptr, nullptr);
    Buffer buffer = engine.wrap(memory);
    clReleaseMemObject(memory);
    return buffer;
  }

  Paths check_both_ways(const Buffer& buffer, const Extent& extent = kFrame,
                        const Placing& on_host = kBottomUp, const Placing& on_device = kTopDown) {
    return check_crossing(buffer, extent, on_host, on_device,
                          {.pinned = true, .download_has_wait_list = true});
  }

  void expect_flipped(const Extent& extent, const Placing& on_host, const Placing& on_device) {
    SCOPED_TRACE(::testing::Message() << extent.row_bytes << " x " << extent.rows);
    const Paths paths =
        check_both_ways(engine.allocate(on_device.bytes(extent)), extent, on_host, on_device);
    EXPECT_EQ(paths.up, Path::pinned);
    EXPECT_EQ(paths.down, Path::pinned);
  }
};

}  // namespace clferry::test
