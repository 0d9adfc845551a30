#pragma once

#include <clferry/frame_shape.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace clferry::detail {

/// Where a plane lies in its frame's allocation, in bytes.
struct PlanePlace {
  std::size_t offset = 0;
  std::size_t row_pitch = 0;
  std::size_t bytes = 0;
};

struct FrameLayout {
  std::vector<PlanePlace> planes;
  std::size_t bytes = 0;
};

/// Plane after plane. The multiples are powers of two.
[[nodiscard]] FrameLayout lay_out(const FrameShape& shape, std::size_t pitch_multiple,
                                  std::size_t offset_multiple);

/// "1920 x 1080 NV12"
[[nodiscard]] std::string describe(const FrameShape& shape);

}  // namespace clferry::detail
