#pragma once

// What the tests of all graphics APIs share.

#include <clferry/sharing.h>
#include <clferry/shared_resource.hpp>

#include "../engine/fixture.hpp"

#include <algorithm>

namespace clferry::test {

/// Sees through OpenCL that `shared` holds `expected`, and replaces that with `next`. An image's
/// planes are packed, one after the other.
inline void exchange_contents(const Engine& engine, const SharedResource& shared,
                              const std::vector<std::pair<DeviceSurface, Extent>>& planes,
                              const Bytes& expected, const Bytes& next) {
  Bytes seen(expected.size());
  Event last = shared.acquire();
  std::size_t offset = 0;
  for (const auto& [surface, extent] : planes) {
    const auto pitch = static_cast<std::ptrdiff_t>(extent.row_bytes);
    const Event read = engine.download_rect({&seen[offset], pitch}, surface, extent, {last});
    last = engine.upload_rect(surface, {&next[offset], pitch}, extent, {read});
    read.wait();
    offset += extent.row_bytes * extent.rows;
  }
  shared.release({last}).wait();
  EXPECT_EQ(offset, expected.size());
  EXPECT_TRUE(seen == expected);
}

inline std::vector<std::pair<DeviceSurface, Extent>> planes_in(const Buffer& buffer) {
  return {{BufferSurface{buffer}, {buffer.size()}}};
}

inline std::vector<std::pair<DeviceSurface, Extent>> planes_in(const Image& image) {
  const ImageShape shape = image.shape();
  return {{ImageSurface{image}, {shape.width_pixels * image.pixel_bytes(), shape.height_pixels}}};
}

inline std::vector<std::pair<DeviceSurface, Extent>> planes_in(const Frame& frame) {
  return {{frame.plane(0).surface(), frame.plane(0).shape().extent()},
          {frame.plane(1).surface(), frame.plane(1).shape().extent()}};
}

MATCHER_P2(Takes, path, reason, "") {
  *result_listener << to_string(arg.route().path) << ": " << arg.route().reason;
  return arg.route().path == path && arg.route().reason.find(reason) != std::string_view::npos;
}

}  // namespace clferry::test
